/* Manifests or a dump, in YAML or JSON: as the cluster or, for one size in four, as applied to another. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char included[] = "{include: [objects.yaml], duration: 10m}";
    static const char applied[] = "{nodeGroups: [{name: pool}], workloads: [{name: web}], duration: 10m,\n"
                                  " events: [{at: 1m, for: 5m, apply: {include: [objects.yaml]}}]}";
    fuzz_write("objects.yaml", data, size);
    const char *scenario = size % 4 ? included : applied;
    fuzz_write("scenario.yaml", scenario, strlen(scenario));
    fuzz_file("scenario.yaml", &(KsVariant){0});
    return 0;
}
