/* GLib's mutexes are bare futexes, which ThreadSanitizer cannot see. The linker's --wrap sends ksim's calls here, where
 * each is announced, so that what a lock protects is not reported and all else is. */
#include <glib.h>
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
