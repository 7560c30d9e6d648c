/* A NodeClaim's life: registration, initialisation, expiry, interruption and repair. */
#pragma once

#include "autoscaler/karpenter/fleet.h"

/* These three only mark work as due. */
/* ks_fleet_adopt(), and a first look at the host. */
KsHost *ks_lifecycle_adopt(KsKarpenter *karpenter, KsNode *node);
/* Looks at the host at `time`, in place of any look that was due. */
void ks_lifecycle_review_at(KsKarpenter *karpenter, KsHost *host, KsTime time);
/* A node's health or the pool's size has changed, on which the repair of others depends. */
void ks_lifecycle_review_unhealthy(KsKarpenter *karpenter);

void ks_lifecycle_interrupt(KsKarpenter *karpenter, KsHost *host);
