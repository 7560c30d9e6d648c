#include "autoscaler/autoscaler.h"

#include "autoscaler/cluster-autoscaler/cluster_autoscaler.h"
#include "autoscaler/karpenter/karpenter.h"

const KsAutoscalerKind *const ks_autoscaler_kinds[] = {&ks_cluster_autoscaler, &ks_karpenter, NULL};

const KsAutoscalerKind *ks_autoscaler_kind(const char *name)
{
    for (const KsAutoscalerKind *const *kind = ks_autoscaler_kinds; *kind; kind++)
        if (g_strcmp0((*kind)->name, name) == 0)
            return *kind;
    return NULL;
}
