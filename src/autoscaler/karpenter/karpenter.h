/* Karpenter 1.14 with its AWS provider. docs/karpenter.md lists where ksim differs. */
#pragma once

#include "autoscaler/autoscaler.h"

extern const KsAutoscalerKind ks_karpenter;
