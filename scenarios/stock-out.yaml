# The spot stock-out.
#
# Three spot groups are preferred, with on-demand as the fallback. Spot runs out silently: the cloud takes each request
# and no node comes. The autoscaler waits out maxNodeProvisionTime, backs that group off, and tries the next. By the
# time the third has failed, the first is out of its backoff, so it goes round again. Only when the backoffs have
# doubled enough to overlap does it reach on-demand.
apiVersion: ksim/v1
name: stock-out
description: The autoscaler circles among three sold-out spot groups before it tries on-demand.
duration: 4h
zones: [a]

nodeGroups:
  - {name: system, size: 1, allocatable: {cpu: 1, memory: 4Gi}, pricePerHour: 0.05}
  - &spot {name: spot-1, size: 0, max: 5, capacityType: spot, allocatable: &shape {cpu: 4, memory: 16Gi}, pricePerHour: 0.07}
  - {<<: *spot, name: spot-2}
  - {<<: *spot, name: spot-3}
  - {name: on-demand, size: 0, max: 5, allocatable: *shape, pricePerHour: 0.2}

workloads:
  - {name: worker, replicas: 0, requests: {cpu: 3}}

autoscaler:
  kind: cluster-autoscaler
  expander: priority
  priorities: {50: ["spot-.*"], 40: ["on-demand"]}
  maxNodeProvisionTime: 5m

events:
  - {name: sold-out, at: 1m, stockOut: {capacityType: spot, silent: true}}
  - {name: demand, at: 2m, scale: {workload: worker, replicas: 1}}

policies:
  as-is: {}
  # Each spot group is tried once: three time-outs, then on-demand.
  long-backoff:
    autoscaler.initialNodeGroupBackoffDuration: 20m
  # Where the cloud reports the failure, each group costs a minute and not a time-out.
  fails-at-once:
    events.0.stockOut.silent: false
