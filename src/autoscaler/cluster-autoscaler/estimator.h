/* The bin-packing estimator: first fit, with the largest pods first. */
#pragma once

#include "autoscaler/cluster-autoscaler/option.h"

/* Given an option's group and classes, fills in how many nodes it takes, up to `cap`, and which pods they serve. The
 * snapshot must be open, and is left as it was. */
void ks_ca_estimate(KsCa *ca, KsCaOption *option, int32_t cap);
