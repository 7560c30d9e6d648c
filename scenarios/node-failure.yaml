# A node hangs, and for nearly six minutes nothing is Pending.
#
# Kubernetes takes up to 50 seconds to find the node not Ready, and every pod tolerates that for 300 more. Then the pod
# is evicted, its replacement fits nowhere, and a new node has to boot. An alert on Pending pods sees only the last
# fifth of the outage. For a StatefulSet it sees nothing: dead-node-database.yaml shows why.
apiVersion: ksim/v1
name: node-failure
description: A node hangs. Its pod is missing for minutes before anything is Pending.
zones: [a]

nodeGroups:
  - {name: pool, size: 3, max: 4, allocatable: {cpu: 4, memory: 16Gi}, pricePerHour: 0.2}

workloads:
  - {name: web, replicas: 3, requests: {cpu: 3}}

autoscaler: {kind: cluster-autoscaler, scaleDownEnabled: false}

events:
  - {name: hang, at: 20m, failNodes: {names: [pool-0]}}

policies:
  as-is: {}
  # Saves 270 seconds, but a short network fault now evicts pods too.
  impatient:
    workloads.web.tolerations:
      - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
  # Saves only the boot.
  spare-node:
    nodeGroups.pool.size: 4
  # The same failure, and the replica never comes back.
  stateful:
    workloads.web.kind: StatefulSet
