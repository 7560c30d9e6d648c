/* One decision to grow in each pass. It is made in the snapshot, and carried out once that is closed. */
#pragma once

#include "autoscaler/cluster-autoscaler/option.h"

typedef struct {
    bool at_max_nodes;
    bool waits;        /* For more pods, since these are all new. No node is deleted meanwhile. */
    GArray *increases; /* KsCaIncrease. NULL, like `shares`, if nothing is to grow. */
    GArray *shares;
} KsCaScaleUp;

/* `needy` is of KsCaClass. Those that no group can help are told why. */
KsCaScaleUp ks_ca_scale_up_decide(KsCa *ca, GPtrArray *needy);
/* Frees the decision's arrays. */
void ks_ca_scale_up_act(KsCa *ca, KsCaScaleUp *decision);
/* --enforce-node-group-min-size. */
void ks_ca_scale_up_to_minimums(KsCa *ca);

#define KS_CA_MAX_NODES_REASON "max total nodes in cluster reached"
