/* The expanders, which choose among options. */
#pragma once

#include "autoscaler/cluster-autoscaler/option.h"

/* What the price expander needs to know of the cluster. */
typedef struct {
    int32_t nodes;
    double stabiliser; /* The price of a small pod, which keeps tiny requests from deciding. */
} KsCaMarket;

/* Leaves in `options`, of KsCaOption, those that the chain likes best. Any tie is the caller's to break at random. */
void ks_ca_expanders_filter(KsExpanders chain, KsCaMarket market, GPtrArray *options);

/* Gives the group the highest priority whose pattern its name matches. */
void ks_ca_rank_group(const KsClusterAutoscalerSpec *spec, KsCaGroup *group);
/* US dollars an hour, at Google Cloud's rates for a core, a GiB and a GPU. */
double ks_ca_price_of(KsCaLoad load);
KsCaMarket ks_ca_market(int32_t nodes);
