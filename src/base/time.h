/* Simulated time: whole milliseconds, from the scenario's 0 s. */
#pragma once

#include "base/list.h"

typedef int64_t KsTime;

#define KS_MILLISECOND INT64_C(1)
#define KS_SECOND (1000 * KS_MILLISECOND)
#define KS_MINUTE (60 * KS_SECOND)
#define KS_HOUR (60 * KS_MINUTE)
#define KS_DAY (24 * KS_HOUR)
/* Small enough that adding a few times together cannot overflow. Anything at or above it is never. */
#define KS_NEVER (INT64_MAX / 8)

static inline KsTime ks_time_add(KsTime time, KsTime delay)
{
    return time >= KS_NEVER || delay >= KS_NEVER ? KS_NEVER : MIN(time + delay, KS_NEVER);
}

static inline double ks_seconds(KsTime time)
{
    return (double)time / KS_SECOND;
}

/* Go's durations plus `d`, a bare number of seconds, or `never`. The error has no position. */
bool ks_duration_parse(const char *text, KsTime *duration, GError **error);

/* As people write it, and as ks_duration_parse() reads it: `7d19h`, `1m30s`, `0.25s`, `never`. */
typedef struct {
    char text[40];
} KsDurationText;
KsDurationText ks_duration_text(KsTime duration);
