/* One way to grow the cluster: what the estimator makes, and the expanders choose among. */
#pragma once

#include "autoscaler/cluster-autoscaler/pending.h"

typedef struct {
    KsCaClass *class;
    uint32_t served; /* The first so many of those left to help. */
} KsCaShare;

typedef struct {
    double cpu, memory, gpus;
} KsCaLoad;

typedef struct {
    KsCaGroup *group;
    int32_t nodes;
    uint32_t pods;
    KsCaLoad capacity;  /* Of one node. */
    KsCaLoad requested; /* By the pods served. */
    double node_price, pods_price;
    GArray *shares; /* KsCaShare: the classes that fit the group's template. */
} KsCaOption;
