/* A scenario, with each of its policies. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_write("scenario.yaml", data, size);
    fuzz_file("scenario.yaml", &(KsVariant){0});
    return 0;
}
