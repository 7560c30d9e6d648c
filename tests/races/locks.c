/* GLib's mutexes are bare futexes, which ThreadSanitizer cannot see. The linker's --wrap sends ksim's calls here, where
 * each is announced, so that what a lock protects is not reported and all else is. */
#include <glib.h>
#include <pthread.h>
#include <sanitizer/tsan_interface.h>

void real_lock(GMutex *mutex) __asm__("__real_g_mutex_lock");
void real_unlock(GMutex *mutex) __asm__("__real_g_mutex_unlock");
void announced_lock(GMutex *mutex) __asm__("__wrap_g_mutex_lock");
void announced_unlock(GMutex *mutex) __asm__("__wrap_g_mutex_unlock");

void announced_lock(GMutex *mutex)
{
    __tsan_mutex_pre_lock(mutex, 0);
    real_lock(mutex);
    __tsan_mutex_post_lock(mutex, 0, 0);
}

void announced_unlock(GMutex *mutex)
{
    __tsan_mutex_pre_unlock(mutex, 0);
    real_unlock(mutex);
    __tsan_mutex_post_unlock(mutex, 0);
}

/* GLib shares time zones between threads under a mutex of its own, out of the linker's reach. This one mirrors it. */
static pthread_mutex_t zones = PTHREAD_MUTEX_INITIALIZER;

GTimeZone *real_zone_new(const char *name) __asm__("__real_g_time_zone_new_identifier");
void real_zone_unref(GTimeZone *zone) __asm__("__real_g_time_zone_unref");
GTimeZone *announced_zone_new(const char *name) __asm__("__wrap_g_time_zone_new_identifier");
void announced_zone_unref(GTimeZone *zone) __asm__("__wrap_g_time_zone_unref");

GTimeZone *announced_zone_new(const char *name)
{
    pthread_mutex_lock(&zones);
    GTimeZone *zone = real_zone_new(name);
    pthread_mutex_unlock(&zones);
    return zone;
}

void announced_zone_unref(GTimeZone *zone)
{
    pthread_mutex_lock(&zones);
    real_zone_unref(zone);
    pthread_mutex_unlock(&zones);
}
