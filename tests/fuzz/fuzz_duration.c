/* A duration, which must be read back as the same value from the text that ksim writes for it; or a date. */
#include "base/limits.h"
#include "base/text.h"
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    GError *error = NULL;
    KsTime duration, again, date;
    ks_date_parse(text, &date);
    g_assert(ks_text_is_safe(ks_excerpt(text).text));
    bool valid = ks_duration_parse(text, &duration, &error);
    fuzz_check(valid, &error);
    if (!valid)
        return 0;
    g_assert(duration == KS_NEVER || (duration >= 0 && duration <= KS_MAX_DURATION));
    g_assert(ks_duration_parse(ks_duration_text(duration).text, &again, NULL) && again == duration);
    return 0;
}
