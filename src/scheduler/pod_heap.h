/* Queued pods in the scheduler's order: by a rank, then higher priority, then longer in the queue, then older. */
#pragma once

#include "scheduler/queue.h"

typedef struct {
    KsTime rank, since;
    int32_t priority;
    uint32_t serial;
    KsQueued *entry;
} KsPodHeapItem;

/* All zeros is empty. The first item is the next to come out. */
typedef struct {
    KsPodHeapItem *items;
    size_t count, capacity;
    /* New pods mostly come in order. Those wait in line behind `leader`, and enter the heap one at a time. */
    KsQueued *leader;
    KsPodHeapItem last;
    GArray *line;
    size_t served;
} KsPodHeap;

void ks_pod_heap_clear(KsPodHeap *heap);
void ks_pod_heap_push(KsPodHeap *heap, KsTime rank, KsQueued *entry);
KsQueued *ks_pod_heap_pop(KsPodHeap *heap);
