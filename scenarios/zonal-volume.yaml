# A disk pins its pod to a zone, and the only node there is tainted for system pods.
#
# web-1 is Pending for 7 days and 19 hours. Every ten seconds the autoscaler tries a new node of each group and says
# that it cannot help: the system groups are tainted, and workers is in the wrong zone. Raising a maximum changes
# nothing. A workload with zonal disks needs a group that it can use in every zone where a disk may be.
#
#   ksim explain scenarios/zonal-volume.yaml --pod default/web-1
apiVersion: ksim/v1
name: zonal-volume
description: A disk is in a zone whose only node is tainted, and no group can help.
kubernetes: "1.21"
duration: 7d19h
zones: [eu-west-1a, eu-west-1b]

nodeGroups:
  - name: system
    perZone: true
    size: 2
    max: 4
    allocatable: &shape {cpu: 4, memory: 16Gi}
    taints: ["role=system:NoSchedule"]
    pricePerHour: 0.2
  - {name: workers, zones: [eu-west-1a], size: 2, max: 6, allocatable: *shape, pricePerHour: 0.2}

volumes:
  - {claim: data-web-1, zone: eu-west-1b, size: 200Gi}

workloads:
  - name: web
    kind: StatefulSet
    replicas: 2
    requests: {cpu: 500m, memory: 1Gi}
    volumeClaims: [{name: data, size: 200Gi}]

autoscaler: {kind: cluster-autoscaler}

policies:
  as-is: {}
  # A group of workers in each zone, which may be empty until it is needed.
  workers-everywhere:
    nodeGroups.workers:
      name: workers
      perZone: true
      size: {eu-west-1a: 2, eu-west-1b: 0}
      min: 0
      max: 6
      allocatable: *shape
      pricePerHour: 0.2
  # Quicker, but web then shares the system's nodes.
  tolerate:
    workloads.web.tolerations: [{key: role, value: system, effect: NoSchedule}]
