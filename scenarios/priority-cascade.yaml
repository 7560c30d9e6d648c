# The priority cascade.
#
# A pod's priority is fixed when it is made. Here a default priority class appears in a full cluster whose pods all have
# priority 0. One new pod preempts one ingester. That ingester's replacement gets the new default, so it outranks its
# running siblings and preempts one, whose replacement does the same, until all eight have been restarted.
apiVersion: ksim/v1
name: priority-cascade
description: A new default priority class makes each replacement outrank its running siblings.
zones: [a]

nodeGroups:
  - {name: pool, size: 2, allocatable: {cpu: 16, memory: 64Gi}}

workloads:
  - {name: ingester, replicas: 8, requests: {cpu: 4, memory: 15Gi}}

events:
  - name: new-default
    at: 5m
    apply:
      priorityClasses: [{name: medium, value: 1000, globalDefault: true}]
      workloads: [{name: newcomer, requests: {cpu: 4, memory: 15Gi}}]

policies:
  as-is: {}
  # Give what matters a class of its own before adding a default. Then it is the newcomer that waits.
  protect-first:
    priorityClasses: [{name: high, value: 100000}]
    workloads.ingester.priorityClassName: high
  # Or bring the default in as one that goes ahead in the queue but evicts nobody.
  never-preempt:
    events.0.apply.priorityClasses.0.preemptionPolicy: Never
