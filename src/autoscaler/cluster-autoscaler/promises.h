/* Room on one node that is promised to a pod of another.
 *
 * Promises stand from pass to pass, and the snapshot does not have them. A round of simulations leaves room for them by
 * arithmetic, and carries out in the snapshot only those that arithmetic cannot stand for. */
#pragma once

#include "autoscaler/cluster-autoscaler/state.h"

typedef struct {
    KsPod *pod;
    KsCaNode *from, *to;
    uint32_t slot;  /* That `to` had. */
    bool promised;  /* Else it is only a hint. */
    uint64_t round; /* In which it was last carried out. */
} KsCaMove;

typedef struct {
    uint64_t round;
    GArray *promised, *carried_out; /* What the pods ask for, by slot. */
    KsCaBits *slots;                /* With any promise. */
    GPtrArray *recent;              /* The moves that the present simulation has carried out. */
} KsCaPromises;

void ks_ca_promises_init(KsCaPromises *promises);
void ks_ca_promises_clear(KsCaPromises *promises);
void ks_ca_promises_begin_round(KsCaPromises *promises);

/* The snapshot must have the pod there already. */
void ks_ca_promise(KsCaPromises *promises, KsCaMove *move, KsCaNode *to);
void ks_ca_take_back(KsCaPromises *promises, KsCaMove *move);

/* Carries out the node's promises that could keep the pod off it; with no pod, all of them. Returns whether there were
 * any left to carry out. */
bool ks_ca_promises_carry_out(KsCluster *cluster, KsCaPromises *promises, const KsCaNode *to, const KsPod *pod);
/* Ends a simulation. If it was `undone`, so is what it carried out. */
void ks_ca_promises_end_simulation(KsCaPromises *promises, bool undone);

/* The nodes of the block that lack cpu, memory or a pod's slot for `requests` once their promises are kept. */
uint64_t ks_ca_promised_away(const KsCaPromises *promises, const KsNodeTable *table, size_t block,
                             const KsRequests *requests);
/* Between rounds: whether the node still has the cpu, memory and pods' slots that it has promised. */
bool ks_ca_promises_fit(const KsCaPromises *promises, const KsNodeTable *table, uint32_t slot);
