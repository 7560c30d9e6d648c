/* The cluster as the autoscaler sees it, as a trial: without expendable pods, and with nominated pods in place. */
#pragma once

#include "autoscaler/cluster-autoscaler/state.h"

void ks_ca_snapshot_init(KsCa *ca);
void ks_ca_snapshot_clear(KsCa *ca);
/* The pod may have been nominated. */
void ks_ca_snapshot_note_nominee(KsCa *ca, KsPod *pod);

/* Starts a pass. The trial is opened only once somebody needs it; opening or closing it twice does nothing. */
void ks_ca_snapshot_begin(KsCa *ca);
void ks_ca_snapshot_open(KsCa *ca);
void ks_ca_snapshot_close(KsCa *ca);

/* Adds a copy of the template for each node on its way. */
void ks_ca_snapshot_add_upcoming(KsCa *ca);
/* Puts a pod that has no node on one, real or upcoming, where it keeps its room for the rest of the pass. */
void ks_ca_snapshot_place(KsCa *ca, KsPod *pod, KsNode *node);
/* Whether it was put on a real node in that way. */
bool ks_ca_snapshot_has_guest(const KsCa *ca, const KsPod *pod);

/* The first uncordoned node that fits, from `*cursor`, which moves past it. `among`, a set of slots, may be NULL. */
KsNode *ks_ca_find(KsCa *ca, const KsPod *pod, uint32_t *cursor, const KsCaBits *among);

static inline bool ks_ca_is_real(const KsNode *node)
{
    return node->serial != UINT32_MAX;
}
