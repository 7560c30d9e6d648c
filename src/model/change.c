#include "model/change.h"

#include "model/trial.h"

typedef struct {
    uint64_t kinds;
    KsChangeFn *notify;
    void *context;
} Subscriber;

void ks_changes_init(KsChanges *changes)
{
    *changes = (KsChanges){.subscribers = g_array_new(false, false, sizeof(Subscriber))};
}

void ks_changes_clear(KsChanges *changes)
{
    g_free(changes->records);
    g_array_unref(changes->subscribers);
}

void ks_cluster_subscribe(KsCluster *cluster, uint64_t kinds, KsChangeFn *notify, void *context)
{
    Subscriber subscriber = {kinds, notify, context};
    g_array_append_val(cluster->changes.subscribers, subscriber);
}

void ks_cluster_record(KsCluster *cluster, KsChangeKind kind, void *subject, KsNode *node)
{
    KsChanges *changes = &cluster->changes;
    g_assert(!changes->delivering && !ks_trials_open(cluster->trials));
    changes->ever++;
    if (kind <= KS_POD_REMOVED)
        ((KsPod *)subject)->template->changed = changes->ever;
    else if (kind == KS_BUDGET_CHANGED || kind == KS_WORKLOAD_CHANGED)
        changes->of_specs = changes->ever;
    cluster->version += (KS_SCHEDULING_CHANGES >> kind) & 1;
    if (changes->count == changes->capacity) {
        changes->capacity = MAX(changes->capacity * 2, 64);
        changes->records = g_renew(KsChange, changes->records, changes->capacity);
    }
    changes->records[changes->count++] = (KsChange){.kind = kind, .subject = subject, .node = node};
}

void ks_cluster_deliver(KsCluster *cluster)
{
    KsChanges *changes = &cluster->changes;
    KS_LIST(Subscriber) subscribers = {(Subscriber *)changes->subscribers->data, changes->subscribers->len};
    changes->delivering = true;
    for (size_t i = 0; i < changes->count; i++) {
        const KsChange *change = &changes->records[i];
        uint64_t kind = KS_BIT(change->kind);
        KS_EACH (subscriber, subscribers)
            if (subscriber->kinds & kind)
                subscriber->notify(subscriber->context, change);
    }
    changes->count = 0;
    changes->delivering = false;
}
