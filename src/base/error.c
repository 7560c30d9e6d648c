#include "base/error.h"

GQuark ks_error_quark(void)
{
    return g_quark_from_static_string("ksim");
}

bool ks_fail(GError **error, KsErrorCode code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(KS_ERROR, (int)code, format, args));
    va_end(args);
    return false;
}

bool ks_fail_at(GError **error, KsPosition at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    if (at.line)
        return ks_fail(error, KS_ERROR_INPUT, "%s:%zu: %s", at.file, at.line, message);
    return ks_fail(error, KS_ERROR_INPUT, "%s%s%s", at.file ? at.file : "", at.file ? ": " : "", message);
}
