/* Turning a planned node into a machine, and remembering what the cloud had none of. */
#pragma once

#include "autoscaler/karpenter/fleet.h"

/* Tries the set's offerings as EC2 Fleet would. NULL if none launched. */
KsHost *ks_launch(KsKarpenter *karpenter, KsPool *pool, const uint64_t *set);
/* As in "nodeclaim default-3, m5.large spot in eu-west-1a". */
KsSym ks_launch_describe(KsArena *arena, const KsNode *node);
/* After a spot notice, the node's own offering is unavailable for a time. */
void ks_launch_avoid(KsKarpenter *karpenter, const KsHost *host);
/* For ks_cloud_watch(). */
void ks_launch_relieved(void *context);
