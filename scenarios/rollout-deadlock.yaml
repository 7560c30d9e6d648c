# The rollout that deadlocks.
#
# Three replicas exclude each other, on three nodes. The default strategy allows 25% more pods, which rounds up to 1,
# and 25% fewer, which rounds down to 0. So the new pod must be Ready before an old one goes, and it has no node to go
# to. Every replica keeps serving, the old version stays, and the rollout never ends.
apiVersion: ksim/v1
name: rollout-deadlock
description: Three replicas that exclude each other, on three nodes, cannot surge.
zones: [a]

nodeGroups:
  - {name: pool, size: 3, allocatable: {cpu: 4, memory: 16Gi}, pricePerHour: 0.2}

workloads:
  - name: web
    replicas: 3
    requests: {cpu: 500m}
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]

events:
  - {name: deploy, at: 5m, rollout: {workload: web, requests: {cpu: 600m}}}

policies:
  as-is: {}
  # Two replicas serve meanwhile.
  one-unavailable:
    workloads.web.strategy: {rollingUpdate: {maxUnavailable: 1}}
  # All three serve throughout.
  spare-node:
    nodeGroups.pool.size: 4
