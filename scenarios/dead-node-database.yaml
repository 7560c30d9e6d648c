# The database behind a dead node.
#
# db-0 is evicted from the hung node, but only its kubelet could confirm that it has stopped. So it is Terminating for
# ever, and the StatefulSet, which never runs two pods of one name, makes no other. There is room, and nothing is
# Pending. Someone has to vouch that the machine is off, and how they do it decides how soon the disk comes free.
apiVersion: ksim/v1
name: dead-node-database
description: A StatefulSet's pod on a hung node is never replaced.
duration: 1h
zones: [a]

nodeGroups:
  - {name: pool, size: 3, allocatable: {cpu: 4, memory: 16Gi}, pricePerHour: 0.2}

workloads:
  - name: db
    kind: StatefulSet
    requests: {cpu: 2, memory: 8Gi}
    volumeClaims: [{name: data, size: 100Gi}]

events:
  - &hang {name: hang, at: 10m, failNodes: {hosting: default/db-0}}

policies:
  as-is: {}
  # A new pod is made at once, but meets a Multi-Attach error until the disk is detached by force, six minutes later.
  force-delete:
    events:
      - *hang
      - {name: cure, at: 20m, delete: {pod: default/db-0, force: true}}
  # The pod is collected and the disk detached without that wait.
  out-of-service:
    events:
      - *hang
      - name: cure
        at: 20m
        taint: {nodes: {hosting: default/db-0}, add: ["node.kubernetes.io/out-of-service=nodeshutdown:NoExecute"]}
  # The cloud's own health check, with nobody woken.
  auto-repair:
    nodeGroups.pool.repairAfter: 10m
