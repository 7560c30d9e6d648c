#include "support/workloads.h"

KsTimesText ks_sim_times(const KsSim *sim, const char *workload, size_t offset)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < ks_sim_count_pods(sim, workload); i++) {
        KsTime time = G_STRUCT_MEMBER(KsTime, ks_sim_pod_of(sim, workload, (int)i), offset);
        if (time == KS_NEVER)
            g_string_append(text, "never ");
        else
            g_string_append_printf(text, "%.10g ", ks_seconds(time));
    }
    KsTimesText times;
    g_strlcpy(times.text, g_strchomp(text->str), sizeof times.text);
    return times;
}

KsTime ks_sim_outage_phase(const KsSim *sim, const char *workload, KsCause cause)
{
    const KsOutage *worst = ks_sim_workload(sim, workload)->worst;
    assert_non_null(worst);
    KsTime length = 0;
    KS_EACH (phase, worst->phases)
        length += phase->cause == cause ? phase->length : 0;
    return length;
}
