/* For tests of the workload controllers. Binding takes no time, a pod starts in 5 s and it stops in 30 s. */
#pragma once

#include "support/simulate.h"

#define KS_THREE_NODES                  \
    "zones: [a]\nscheduler: {qps: 0}\n" \
    "nodeGroups: [{name: n, size: 3, allocatable: {cpu: 64, memory: 64Gi}}]\n"

/* Checks one time of each of a workload's pods, in order of creation, against seconds such as "0 0 65 never". */
#define ks_assert_times(sim, workload, field, expected) \
    assert_string_equal(ks_sim_times(sim, workload, offsetof(KsPodResult, field)).text, expected)

typedef struct {
    char text[400];
} KsTimesText;
KsTimesText ks_sim_times(const KsSim *sim, const char *workload, size_t offset);
/* How long a workload's longest outage spent on a cause. */
KsTime ks_sim_outage_phase(const KsSim *sim, const char *workload, KsCause cause);
