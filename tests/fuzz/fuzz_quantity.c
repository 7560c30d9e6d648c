/* A quantity, which must be read back as the same value from the text that ksim writes for it. */
#include "base/quantity.h"
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    GError *error = NULL;
    int64_t milli, units, again;
    bool valid = ks_quantity_parse_milli(text, &milli, &error);
    fuzz_check(valid, &error);
    g_assert(ks_quantity_parse_units(text, &units, NULL) == valid);
    if (!valid)
        return 0;
    g_assert(milli >= 0 && units >= (milli + 999) / 1000);
    g_assert(ks_quantity_parse_milli(ks_milli_text(milli).text, &again, NULL) && again == milli);
    g_assert(ks_quantity_parse_units(ks_bytes_text(units).text, &again, NULL) && again == units);
    g_assert(ks_quantity_parse_units(ks_amount_rounded_text("memory", units).text, &again, NULL));
    return 0;
}
