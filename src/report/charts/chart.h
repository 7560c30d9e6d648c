/* A chart is a gnuplot script of plots/ and a file of data, both under its name. Users' text goes only into the data,
 * since gnuplot would run a command that it found in a script's string. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *name;    /* "timeline": timeline.gp draws timeline.tsv as timeline.svg. */
    const char *purpose; /* What it shows, in a few words. */
    GString *data;
    char *svg; /* Once it is drawn. */
} KsChart;

/* An array of KsChart, which owns them. */
GPtrArray *ks_charts_new(void);
/* Borrows both texts. */
KsChart *ks_charts_add(GPtrArray *charts, const char *name, const char *purpose);

/* Begins the rows that a script picks with `index 'NAME'`. gnuplot takes the first block whose name begins so. */
void ks_chart_block(KsChart *chart, const char *columns, const char *name_format, ...) G_GNUC_PRINTF(3, 4);
void ks_chart_number(KsChart *chart, double value);
/* Any text. Past `most_columns` it loses its middle. */
void ks_chart_text(KsChart *chart, size_t most_columns, const char *text);
void ks_chart_end_row(KsChart *chart);
/* The block `heading`, which style.gp reads. */
void ks_chart_heading(KsChart *chart, const char *scenario, const char *subtitle);

typedef struct {
    const char *name; /* "minutes" */
    double seconds;
} KsTimeUnit;
/* For an axis that reaches so far. */
KsTimeUnit ks_time_unit(double seconds);
