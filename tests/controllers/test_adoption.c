/* Pods that the input already has, and the controllers that take them over. */
#include "support/workloads.h"

#define OBJECT(kind, name, rest) "{apiVersion: v1, kind: " kind ", metadata: {name: " name rest "}, "
#define OWNED_BY(kind, name) ", ownerReferences: [{kind: " kind ", name: " name ", controller: true}]"
#define CONTAINERS "containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]"
#define POD_IN(phase, name, metadata, node)                                           \
    "- " OBJECT("Pod", name, metadata) "spec: {nodeName: " node ", " CONTAINERS "}, " \
                                       "status: {phase: " phase ", conditions: [{type: Ready, status: 'True'}]}}\n"
#define POD(name, metadata, node) POD_IN("Running", name, metadata, node)
#define NODE(name)                                                                          \
    "- " OBJECT("Node", name, "") "status: {allocatable: {cpu: 8, memory: 8Gi, pods: 99}, " \
                                  "conditions: [{type: Ready, status: 'True'}]}}\n"
#define CLUSTER "scheduler: {qps: 0}\ninclude:\n" NODE("x") NODE("z")
#define OF_REVISION(hash) ", labels: {app: web, pod-template-hash: " hash "}" OWNED_BY("ReplicaSet", "web-" hash)
#define TWO_REVISIONS CLUSTER POD("web-a-1", OF_REVISION("a"), "x") POD("web-b-1", OF_REVISION("b"), "z")

static void pods_of_two_revisions_stay_as_they_are(G_GNUC_UNUSED void **state)
{
    g_autoptr(KsSim) sim = ks_simulate(TWO_REVISIONS, "events=[{at: 100s, delete: {pod: web-a-1}}]", NULL);
    ks_assert_times(sim, "web", created, "0 0 100");
    ks_assert_contains(ks_sim_pod_of(sim, "web", -1)->name, "default/web-a-");
}

static void a_rollout_replaces_both_revisions(G_GNUC_UNUSED void **state)
{
    g_autoptr(KsSim) sim =
        ks_simulate(TWO_REVISIONS, "events=[{at: 100s, rollout: {workload: web, requests: {cpu: 2}}}]", NULL);
    ks_assert_times(sim, "web", terminating, "105 110 never never");
}

static void a_stateful_pod_that_has_failed_is_made_again(G_GNUC_UNUSED void **state)
{
    g_autoptr(KsSim) sim = ks_simulate(CLUSTER POD("db-0", OWNED_BY("StatefulSet", "db"), "x")
                                           POD_IN("Failed", "db-1", OWNED_BY("StatefulSet", "db"), "z"),
                                       NULL);
    ks_assert_times(sim, "db", deleted, "never 0 never");
    assert_int_equal(ks_sim_pod(sim, "db-1")->running, 5 * KS_SECOND);
}

static void a_daemon_set_keeps_one_pod_on_a_node(G_GNUC_UNUSED void **state)
{
    g_autoptr(KsSim) sim = ks_simulate(CLUSTER POD("agent-1", OWNED_BY("DaemonSet", "agent"), "x")
                                           POD("agent-2", OWNED_BY("DaemonSet", "agent"), "z")
                                               POD("agent-3", OWNED_BY("DaemonSet", "agent"), "x"),
                                       NULL);
    ks_assert_times(sim, "agent", terminating, "never never 0");
}

static void a_finished_job_is_not_run_again(G_GNUC_UNUSED void **state)
{
    g_autoptr(KsSim) sim = ks_simulate(CLUSTER POD_IN("Succeeded", "job-1", OWNED_BY("Job", "job"), "x"), NULL);
    assert_int_equal(ks_sim_count_pods(sim, "job"), 1);
    assert_int_equal(ks_sim_workload(sim, "job")->verdict, KS_VERDICT_UNAFFECTED);
}

static void a_mirror_pod_comes_back_until_its_node_goes(G_GNUC_UNUSED void **state)
{
    g_autoptr(KsSim) sim =
        ks_simulate(CLUSTER POD("etcd", ", annotations: {kubernetes.io/config.mirror: abc}", "x"),
                    "events=[{at: 100s, delete: {pod: etcd}}, {at: 200s, deleteNodes: {names: [x]}}]", NULL);
    ks_assert_times(sim, "etcd", created, "0 130");
    assert_string_equal(ks_sim_pod(sim, "etcd")->node, "x");
    assert_int_equal(ks_sim_workload(sim, "etcd")->desired, 0);
}

static void admission_spares_placed_pods_but_counts_them(G_GNUC_UNUSED void **state)
{
    g_autoptr(KsSim) sim = ks_simulate(
        CLUSTER POD("a", "", "x") POD("b", "", "x") "- " OBJECT("ResourceQuota", "q", "") "spec: {hard: {pods: 1}}}\n"
                                                                                          "workloads: [{name: web}]\n",
        NULL);
    assert_int_equal(ks_sim_pod(sim, "b")->state, KS_STATE_RUNNING);
    assert_non_null(ks_log_find(sim->result->log, "FailedCreate", "used: pods=2, limited: pods=1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pods_of_two_revisions_stay_as_they_are),
        cmocka_unit_test(a_rollout_replaces_both_revisions),
        cmocka_unit_test(a_stateful_pod_that_has_failed_is_made_again),
        cmocka_unit_test(a_daemon_set_keeps_one_pod_on_a_node),
        cmocka_unit_test(a_finished_job_is_not_run_again),
        cmocka_unit_test(a_mirror_pod_comes_back_until_its_node_goes),
        cmocka_unit_test(admission_spares_placed_pods_but_counts_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
