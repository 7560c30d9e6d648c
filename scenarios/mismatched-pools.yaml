# Two faults behind one symptom.
#
# The control pool's taint says `ctl` where the pods tolerate `control`, so no coordinator runs. The data pool is full
# and at its maximum, so one mover waits. Both show as Pending, with messages that count the same three nodes. An
# operator finds the typo after half an hour, and the maximum a quarter of an hour later.
apiVersion: ksim/v1
name: mismatched-pools
description: One pool has a mistyped taint and the other is full. An operator mends each in turn.
kubernetes: "1.30"
duration: 1h
zones: [a]

nodeGroups:
  - {name: control, size: 2, allocatable: &shape {cpu: 4, memory: 16Gi}, labels: {pool: control}, taints: ["pool=ctl:NoSchedule"]}
  - {name: data, size: 1, max: 1, allocatable: *shape, labels: {pool: data}, taints: ["pool=data:NoSchedule"]}

workloads:
  - name: coordinator
    replicas: 2
    requests: {cpu: 1}
    nodeSelector: {pool: control}
    tolerations: [{key: pool, value: control, effect: NoSchedule}]
  - name: mover
    replicas: 3
    requests: {cpu: 2}
    nodeSelector: {pool: data}
    tolerations: [{key: pool, value: data, effect: NoSchedule}]

autoscaler: {kind: cluster-autoscaler}

events:
  - {name: mend-taint, at: 30m, updateGroup: {name: control, taints: ["pool=control:NoSchedule"]}}
  - {name: raise-max, at: 45m, updateGroup: {name: data, max: 2}}

policies:
  as-is: {}
  # Neither wait would end by itself.
  no-operator:
    events: []
  right-from-the-start:
    nodeGroups.control.taints: ["pool=control:NoSchedule"]
    nodeGroups.data.max: 2
