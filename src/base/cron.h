/* Cron schedules, as CronJobs and Karpenter's budgets write them. Dates are seconds since 1970. */
#pragma once

#include "base/list.h"

#define KS_CRON_NEVER INT64_MAX

/* A plain value that owns nothing. */
typedef struct {
    uint64_t minutes, hours, days, months, weekdays; /* A bit for each value. */
    bool either_day; /* Both day fields are restricted, so a date need match only one. */
    int64_t every;   /* The seconds of `@every`, or 0. */
    char zone[64];   /* Empty for UTC. */
} KsCron;

/* Five fields, a macro such as `@hourly`, or `@every 90m`. A `TZ=` or `CRON_TZ=` prefix wins over `time_zone`, which
 * is NULL for UTC. The error has no position. */
bool ks_cron_parse(const char *schedule, const char *time_zone, KsCron *cron, GError **error);
/* The first date that is later than `after`, or KS_CRON_NEVER, as for the 30th of February. */
int64_t ks_cron_next(const KsCron *cron, int64_t after);
