/* The room that each offering leaves for pods once its DaemonSets are on it. */
#pragma once

#include "autoscaler/karpenter/offerings.h"

/* Call it before the rest, and again when DaemonSets or the pool's shapes change. */
void ks_room_reset(KsPool *pool);
void ks_room_clear(KsPool *pool);

/* Keeps the offerings that have at least that much of a column of the node table. */
void ks_room_require(KsPool *pool, uint64_t *set, size_t column, double units);
/* Keeps those on which no DaemonSet takes one of the ports. */
void ks_room_require_ports(const KsPool *pool, uint64_t *set, KsHostPorts ports);
/* The most that an offering cheaper than `price` has, or 0. */
double ks_room_below_price(KsPool *pool, size_t column, double price);
