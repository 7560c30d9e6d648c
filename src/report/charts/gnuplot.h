/* Has gnuplot draw charts. */
#pragma once

#include "report/charts/chart.h"

typedef struct {
    const char *name, *text;
} KsScript;

/* The files of plots/, then {0}. The build writes this, so that the program needs no file beside it. */
extern const KsScript ks_scripts[];

/* A system error, which names the package, unless gnuplot is installed. */
bool ks_gnuplot_find(GError **error);
/* Gives each chart its `svg`. A script in the folder `own_scripts`, which may be NULL, replaces ksim's of that name. */
bool ks_gnuplot_draw(GPtrArray *charts, const char *own_scripts, GError **error);
