/* The Cluster Autoscaler. Its settings are the scenario's KsClusterAutoscalerSpec. */
#pragma once

#include "autoscaler/autoscaler.h"

extern const KsAutoscalerKind ks_cluster_autoscaler;
