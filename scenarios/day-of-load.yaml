# A day of load under both autoscalers.
#
# An HPA follows web's load up in the morning and down at night, while CI jobs arrive at random. Both autoscalers get
# the same shapes, load and arrivals. The Cluster Autoscaler removes a node only after it has been under half full for
# ten minutes. Karpenter acts as soon as the pods would fit on something cheaper, and pays for that in evictions.
#
#   ksim compare scenarios/day-of-load.yaml --out day && ksim plot day
apiVersion: ksim/v1
name: day-of-load
description: A day of web traffic and CI jobs, under the Cluster Autoscaler and under Karpenter.
duration: 1d
zones: [a, b, c]

nodeGroups:
  - name: small
    size: 3
    min: 1
    max: 30
    allocatable: {cpu: 4, memory: 16Gi}
    pricePerHour: 0.2
    bootTime: &boot {uniform: [60s, 120s]}
  - name: large
    size: 0
    max: 10
    allocatable: {cpu: 16, memory: 64Gi}
    pricePerHour: 0.76
    bootTime: *boot

workloads:
  - name: web
    replicas: 8
    requests: {cpu: 1, memory: 2Gi}
    disruptionBudget: {maxUnavailable: 25%}
    hpa: {minReplicas: 4, maxReplicas: 80, averageUtilization: 50}
    load:
      cpu: {0h: 4, 7h: 8, 9h: 20, 12h: 25, 14h: 20, 18h: 12, 22h: 4}
      repeat: 1d
  - name: ci
    kind: Job
    requests: {cpu: 2, memory: 4Gi}
    runTime: {lognormal: {median: 10m, p95: 30m}}
    arrivals: {every: {exponential: 10m}}
    # A job that is evicted starts again from the beginning.
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      karpenter.sh/do-not-disrupt: "true"

autoscaler: {kind: cluster-autoscaler, expander: least-waste}

policies:
  cluster-autoscaler: {}
  # Packing pods tightly leaves whole nodes free to remove.
  packed:
    scheduler.scoringStrategy: MostAllocated
  karpenter:
    autoscaler: {kind: karpenter}
