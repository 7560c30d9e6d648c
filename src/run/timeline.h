/* The cluster's totals over time. */
#pragma once

#include "run/gather.h"

/* Follows the nodes' readiness, of which the model keeps no history. Make it before any node registers. */
KsReadyNodes *ks_ready_nodes_new(KsCluster *cluster);
void ks_ready_nodes_free(KsReadyNodes *ready_nodes);

void ks_gather_timeline(KsGathering *gathering);
