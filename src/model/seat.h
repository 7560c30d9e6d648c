/* Puts a pod on a node or takes it off, in every index. Verbs and trials share these, which record no change. */
#pragma once

#include "model/cluster.h"

void ks_seat(KsCluster *cluster, KsPod *pod, KsNode *node);
/* Leaves `pod->node` as it is. The node's last pod takes its place in the list. */
void ks_unseat(KsCluster *cluster, KsPod *pod);
/* Counts a seated pod in or out of the table and the queries, with a step of 1 or -1. */
void ks_seat_count(KsCluster *cluster, KsPod *pod, int step);
