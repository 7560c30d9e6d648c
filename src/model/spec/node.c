#include "model/spec/node.h"

#include "base/names.h"

#include <math.h>

KsShape ks_shape_defaults(void)
{
    return (KsShape){
        .capacity_type = ks_on_demand, .volume_limit = KS_NO_LIMIT, .price_per_hour = NAN, .repair_after = KS_NEVER};
}

int64_t ks_attach_limits_get(KsAttachLimits limits, KsSym driver)
{
    KS_EACH (limit, limits)
        if (!limit->driver || limit->driver == driver)
            return limit->count;
    return KS_NO_LIMIT;
}
