/* Pods counted by topology domain, for spread and affinity. Like the rest of the cache, a tally catches up from a log,
 * so placing a pod costs one addition and not a recount. */
#pragma once

#include "scheduler/cache.h"
#include "scheduler/slot_counts.h"

typedef struct KsTopology KsTopology;
typedef struct KsTally KsTally;

/* The nodes whose pods count. With no rule, all of them. */
typedef struct {
    KsNodeRule *rule;
    const void *data;
} KsCountedNodes;

typedef enum { KS_COUNT_TERMINATING, KS_SKIP_TERMINATING } KsTerminating;

/* The domains of a label. With a NULL key, each node is its own. */
KsTopology *ks_topology(KsCache *cache, KsSym key);
/* The block's nodes that have the label. */
uint64_t ks_topology_labelled(const KsTopology *topology, size_t block);

/* Counts distinct domains: begin, then add sets of nodes. Nodes without the label count as one more. This
 * returns the most that the count can come to. */
size_t ks_topology_begin_count(KsTopology *topology);
/* Returns how many it had not met. */
size_t ks_topology_count(KsTopology *topology, size_t block, uint64_t nodes);

/* A NULL query counts nothing. */
KsTally *ks_tally(KsCache *cache, const KsQuery *query, KsTopology *topology, KsCountedNodes nodes,
                  KsTerminating terminating);
int64_t ks_tally_total(const KsTally *tally);
/* Sorts the block's `nodes` by the count in their domain, which is 0 for one without the label. Returns how many levels
 * it wrote. None is empty, and two may have the same count. */
size_t ks_tally_levels(const KsTally *tally, size_t block, uint64_t nodes, KsLevel levels[KS_BLOCK]);
/* The block's nodes whose count is no more than the limit. */
uint64_t ks_tally_at_most(const KsTally *tally, size_t block, int32_t limit);
/* The same as a set of domains, unless there are too many for one. A domain that is yet to come is in it. */
bool ks_tally_domains_at_most(const KsTally *tally, int32_t limit, uint8_t *domains);
/* The lowest count among the domains of the nodes that count, and how many such domains there are. */
int32_t ks_tally_lowest(const KsTally *tally, size_t *domain_count);

void ks_tallies_init(KsCache *cache);
void ks_tallies_clear(KsCache *cache);
