/* Expected failures. A broken invariant is an assertion instead. */
#pragma once

#include "base/list.h"

#define KS_ERROR (ks_error_quark())
GQuark ks_error_quark(void);

/* Each code is also the exit status that it leads to. */
typedef enum { KS_ERROR_INPUT = 2, KS_ERROR_SYSTEM = 3 } KsErrorCode;

/* Where something was written. With no line, `file` stands alone, as for a flag. */
typedef struct {
    const char *file;
    size_t line;
} KsPosition;

/* These set the error and return false. */
bool ks_fail(GError **error, KsErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* An input error that begins FILE:LINE:. */
bool ks_fail_at(GError **error, KsPosition at, const char *format, ...) G_GNUC_PRINTF(3, 4);
