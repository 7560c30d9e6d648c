/* A schedule. Its dates must move forward, and not depend on where the search for them began. */
#include "base/cron.h"
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int64_t before_clocks_change = 1774742400; /* 2026-03-29T00:00:00Z */
    g_autofree char *text = fuzz_text(data, size);
    GError *error = NULL;
    KsCron cron;
    bool valid = ks_cron_parse(text, NULL, &cron, &error);
    fuzz_check(valid, &error);
    int64_t date = before_clocks_change;
    for (int i = 0; valid && i < 3 && date != KS_CRON_NEVER; i++) {
        int64_t next = ks_cron_next(&cron, date);
        g_assert(next > date);
        g_assert(cron.every || next == KS_CRON_NEVER || ks_cron_next(&cron, next - 1) == next);
        date = next;
    }
    return 0;
}
