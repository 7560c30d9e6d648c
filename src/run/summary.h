/* The figures of one run. One table describes them, for JSON, CSV and statistics alike. */
#pragma once

/* In the order in which results list them. */
typedef enum {
    KS_FIGURE_PODS,
    KS_FIGURE_PENDING_AT_END,
    KS_FIGURE_STUCK_PODS,
    KS_FIGURE_STUCK_WORKLOADS,
    KS_FIGURE_PENDING_SECONDS,
    KS_FIGURE_MEAN_PENDING_SECONDS,
    KS_FIGURE_P95_PENDING_SECONDS,
    KS_FIGURE_MAX_PENDING_SECONDS,
    KS_FIGURE_MISSING_REPLICA_SECONDS,
    KS_FIGURE_PREEMPTIONS,
    KS_FIGURE_EVICTIONS,
    KS_FIGURE_NODES_ADDED,
    KS_FIGURE_NODES_REMOVED,
    KS_FIGURE_NODES_AT_END,
    KS_FIGURE_NODE_HOURS,
    KS_FIGURE_COST,
    KS_FIGURE_COUNT,
} KsFigureId;

typedef enum { KS_UNIT_COUNT, KS_UNIT_SECONDS, KS_UNIT_HOURS, KS_UNIT_DOLLARS } KsUnit;

typedef struct {
    const char *name;  /* In JSON and CSV: "pendingAtEnd". */
    const char *title; /* For people: "pods pending at the end". */
    KsUnit unit;
} KsFigure;

extern const KsFigure ks_figures[KS_FIGURE_COUNT];

/* Holds no pointer, so a copy outlives its run. The cost is NAN if some node has no price. */
typedef struct {
    double values[KS_FIGURE_COUNT];
} KsSummary;
