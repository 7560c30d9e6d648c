#include "report/charts/run_charts.h"

KsRunOutline ks_run_outline(const KsResult *result)
{
    return (KsRunOutline){result->scenario->name, result->scenario->duration, result->timeline, result->events,
                          result->pods};
}

void ks_chart_run(GPtrArray *charts, const KsRunOutline *run)
{
    ks_chart_timeline(charts, run);
    ks_chart_waits(charts, run);
}
