/* Which changes wake which parked pods. Only a plugin that refused a pod is asked about it. */
#pragma once

#include "scheduler/queue.h"

typedef struct KsWakeUps KsWakeUps;

/* Subscribes to the cluster. */
KsWakeUps *ks_wake_ups_new(KsCluster *cluster, KsQueue *queue);
void ks_wake_ups_free(KsWakeUps *wake_ups);
