/* Where the pods of unneeded nodes would go.
 *
 * A simulated move stands from pass to pass, as a promise of room on its destination and a debit of its disruption
 * budgets. A round of simulations puts in the snapshot only the promises of the nodes that it comes upon. */
#pragma once

#include "autoscaler/cluster-autoscaler/state.h"

KsCaMoves *ks_ca_moves_new(void);
void ks_ca_moves_free(KsCa *ca);
size_t ks_ca_moves_count(const KsCa *ca);

/* Each of these two marks as stale the nodes whose moves no longer hold. */
void ks_ca_moves_check_destination(KsCa *ca, KsCaNode *destination);
void ks_ca_moves_check_budgets(KsCa *ca);
/* Takes back the node's promises and debits. Its moves remain as hints, until it is simulated or forgotten. */
void ks_ca_moves_withdraw(KsCaNode *source);
void ks_ca_moves_forget(KsCa *ca, KsCaNode *source);

/* Tries to move every pod off a withdrawn node. On failure, sets its `obstacle`. */
bool ks_ca_moves_simulate(KsCa *ca, KsCaNode *source);
/* Takes what the simulations did out of the snapshot. */
void ks_ca_moves_end_round(KsCa *ca);
