# High priority does not promise a place.
#
# The six workers are drained, and api needs 2 CPUs. Two untainted nodes are left, and both run pods of lower priority.
# But 3 of each node's 4 CPUs belong to a pod as important as api, so evicting all the rest would free only 1. The
# scheduler preempts only where that makes the pod fit, and so it evicts nothing.
#
#   ksim explain scenarios/no-preemption.yaml --workload default/api
apiVersion: ksim/v1
name: no-preemption
description: A high-priority pod waits while low-priority pods run on, since evicting them would free too little.
kubernetes: "1.23"
zones: [a]

priorityClasses:
  - {name: high, value: 10000000}
  - {name: medium, value: 100000}
  - {name: low, value: 1000}

nodeGroups:
  - {name: master, size: 2, allocatable: &shape {cpu: 4, memory: 16Gi}, taints: ["node-role.kubernetes.io/master:NoSchedule"]}
  - {name: edge, size: 1, allocatable: *shape, taints: ["example.com/zone=edge:NoSchedule"]}
  - {name: data, size: 2, allocatable: *shape, taints: ["example.com/team=data:NoSchedule"]}
  - {name: workers, size: 6, allocatable: *shape, labels: {pool: workers}}
  - {name: small, size: 1, allocatable: {<<: *shape, pods: 4}, labels: {pool: small}}
  - {name: large, size: 1, allocatable: *shape, labels: {pool: large}}

workloads:
  - {name: core-small, requests: {cpu: 3}, priorityClassName: high, nodeSelector: {pool: small}}
  - {name: core-large, requests: {cpu: 3}, priorityClassName: high, nodeSelector: {pool: large}}
  - {name: cron, replicas: 3, requests: {cpu: 100m}, priorityClassName: low, nodeSelector: {pool: small}}
  - {name: cache, requests: {cpu: 500m}, priorityClassName: medium, nodeSelector: {pool: large}}
  - name: api
    requests: {cpu: 2}
    priorityClassName: high
    affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 100, preference: {matchExpressions: [{key: pool, operator: In, values: [workers]}]}}

events:
  - {name: lose-workers, at: 10m, drain: {group: workers}}

policies:
  as-is: {}
  # api gets in after its victim's 30 seconds of grace, and core-large is stuck instead.
  outrank:
    workloads.core-large.priorityClassName: medium
  # Only more room leaves nobody waiting.
  grow:
    nodeGroups.large.max: 2
    autoscaler.kind: cluster-autoscaler
