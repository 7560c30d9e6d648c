# A Node that is written by hand may lack the taint that goes with a cordon. Karpenter must still pass it over.
duration: 5m
autoscaler: {kind: karpenter, nodePools: [{name: pool}]}
workloads: [{name: web}]
include:
  - apiVersion: v1
    kind: Node
    metadata: {name: cordoned}
    spec: {unschedulable: true}
    status: {allocatable: {cpu: "4", memory: 16Gi, pods: "20"}}
expect: [{workload: web, maxPendingTime: 2m}]
