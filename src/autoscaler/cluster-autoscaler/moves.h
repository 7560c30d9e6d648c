/* Simulating the removal of a node. A move that succeeds stands from pass to pass, as a promise of room on its
 * destination and a debit of its disruption budgets. */
#pragma once

#include "autoscaler/cluster-autoscaler/state.h"

KsCaMoves *ks_ca_moves_new(void);
void ks_ca_moves_free(KsCa *ca);
size_t ks_ca_moves_count(const KsCa *ca);

/* Marks as stale the nodes whose moves to this one no longer hold. */
void ks_ca_moves_check_destination(KsCa *ca, KsCaNode *destination);
/* Takes back the node's promises and debits. Its moves remain as hints, until it is simulated or forgotten. */
void ks_ca_moves_withdraw(KsCa *ca, KsCaNode *source);
void ks_ca_moves_forget(KsCa *ca, KsCaNode *source);

/* Tries to move every pod off a withdrawn node. On failure, sets its `obstacle`. */
bool ks_ca_moves_simulate(KsCa *ca, KsCaNode *source);
/* Takes what the simulations did out of the snapshot. */
void ks_ca_moves_end_round(KsCa *ca);
