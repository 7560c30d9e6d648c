# The blocked drain.
#
# One replica with minAvailable: 1 allows no disruption, ever. The eviction is refused every five seconds, with an empty
# node standing by: a drain never starts a replacement first. Nothing is Pending and nothing is down, so the only sign
# is a node upgrade that does not end.
apiVersion: ksim/v1
name: blocked-drain
description: A budget that allows no disruption holds a drain for ever.
zones: [a]

nodeGroups:
  - {name: old, size: 1, allocatable: &shape {cpu: 4, memory: 16Gi}}
  - {name: new, size: 0, max: 1, allocatable: *shape}

workloads:
  - {name: gateway, replicas: 1, requests: {cpu: 500m}, disruptionBudget: {minAvailable: 1}}

events:
  - {name: add-node, at: 1m, updateGroup: {name: new, size: 1}}
  - {name: drain, at: 10m, drain: {group: old}}

policies:
  as-is: {}
  # One replica serves throughout.
  two-replicas:
    workloads.gateway.replicas: 2
  # The drain ends, at the price of a few seconds with no gateway.
  allow-one:
    workloads.gateway.disruptionBudget: {maxUnavailable: 1}
