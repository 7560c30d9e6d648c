/* The disruptions that unneeded nodes would take from each budget. */
#pragma once

#include "autoscaler/cluster-autoscaler/state.h"

GPtrArray *ks_ca_accounts_new(void);

/* Debits the pod's budgets for its node. Unless `regardless`, returns false if other nodes have used one up. */
bool ks_ca_debit(KsCa *ca, KsCaNode *source, const KsPod *pod, bool regardless);
void ks_ca_cancel_debits(KsCaNode *source);
/* Marks as stale the nodes that draw on a budget which has shrunk below its debits. */
void ks_ca_check_budgets(KsCa *ca);
