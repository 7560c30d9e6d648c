#include "scheduler/pod_heap.h"

void ks_pod_heap_clear(KsPodHeap *heap)
{
    g_free(heap->items);
    g_clear_pointer(&heap->line, g_array_unref);
}

static bool goes_first(const KsPodHeapItem *a, const KsPodHeapItem *b)
{
    if (a->rank != b->rank)
        return a->rank < b->rank;
    if (a->priority != b->priority)
        return a->priority > b->priority;
    return a->since != b->since ? a->since < b->since : a->serial < b->serial;
}

static void settle(KsPodHeapItem *items, size_t place, KsPodHeapItem item)
{
    for (; place && goes_first(&item, &items[(place - 1) / 2]); place = (place - 1) / 2)
        items[place] = items[(place - 1) / 2];
    items[place] = item;
}

static void insert(KsPodHeap *heap, KsPodHeapItem item)
{
    if (heap->count == heap->capacity) {
        heap->capacity = MAX(heap->capacity * 2, 16);
        heap->items = g_renew(KsPodHeapItem, heap->items, heap->capacity);
    }
    settle(heap->items, heap->count++, item);
}

void ks_pod_heap_push(KsPodHeap *heap, KsTime rank, KsQueued *entry)
{
    KsPodHeapItem item = {rank, entry->since, entry->pod->priority, entry->pod->serial, entry};
    if (!heap->leader) {
        heap->leader = entry;
        heap->last = item;
        insert(heap, item);
    } else if (goes_first(&item, &heap->last)) {
        insert(heap, item);
    } else {
        if (!heap->line)
            heap->line = g_array_new(false, false, sizeof item);
        g_array_append_val(heap->line, item);
        heap->last = item;
    }
}

static void advance_line(KsPodHeap *heap)
{
    heap->leader = NULL;
    if (!heap->line || !heap->line->len)
        return;
    KsPodHeapItem next = g_array_index(heap->line, KsPodHeapItem, heap->served++);
    heap->leader = next.entry;
    insert(heap, next);
    if (2 * heap->served >= heap->line->len) {
        g_array_remove_range(heap->line, 0, heap->served);
        heap->served = 0;
    }
}

KsQueued *ks_pod_heap_pop(KsPodHeap *heap)
{
    KsPodHeapItem *items = heap->items;
    KsQueued *first = items[0].entry;
    size_t last = --heap->count, place = 0;
    for (size_t child = 1; child < last; place = child, child = 2 * place + 1) {
        child += child + 1 < last && goes_first(&items[child + 1], &items[child]);
        items[place] = items[child];
    }
    settle(items, place, items[last]);
    if (first == heap->leader)
        advance_line(heap);
    return first;
}
