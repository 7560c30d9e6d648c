#include "study/workers.h"

typedef struct {
    const KsWorkers *workers;
    KsTaskFn *task;
    void *context;
    size_t count;

    GMutex lock; /* Over the rest. */
    size_t next, done, failed;
    GError *error;
} Batch;

static void show_progress(const Batch *batch)
{
    if (batch->workers->progress)
        batch->workers->progress(batch->workers->context, batch->done, batch->count);
}

/* Each thread takes task after task, so that a million of them need no queue. */
static void work(void *shared, void *unused G_GNUC_UNUSED)
{
    Batch *batch = shared;
    g_mutex_lock(&batch->lock);
    while (batch->next < batch->count && !batch->error) {
        size_t index = batch->next++;
        g_mutex_unlock(&batch->lock);
        g_autoptr(GError) error = NULL;
        bool done = batch->task(batch->context, index, &error);
        g_mutex_lock(&batch->lock);
        if (done) {
            batch->done++;
            show_progress(batch);
        } else if (index < batch->failed) {
            batch->failed = index;
            g_clear_error(&batch->error);
            batch->error = g_steal_pointer(&error);
        }
    }
    g_mutex_unlock(&batch->lock);
}

bool ks_workers_run(const KsWorkers *workers, size_t count, KsTaskFn *task, void *context, GError **error)
{
    Batch batch = {.workers = workers, .task = task, .context = context, .count = count, .failed = SIZE_MAX};
    g_mutex_init(&batch.lock);
    show_progress(&batch);

    /* The caller's thread is one of them, so the work gets done even if the system grants no other. */
    size_t threads = MIN(workers->threads ? workers->threads : g_get_num_processors(), count);
    GThreadPool *pool = threads > 1 ? g_thread_pool_new(work, NULL, (int)threads - 1, true, NULL) : NULL;
    for (size_t i = 1; pool && i < threads; i++)
        g_thread_pool_push(pool, &batch, NULL);
    work(&batch, NULL);
    if (pool)
        g_thread_pool_free(pool, true, true);

    g_mutex_clear(&batch.lock);
    if (batch.error)
        g_propagate_error(error, batch.error);
    return batch.failed == SIZE_MAX;
}
