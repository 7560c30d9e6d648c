# The scheduler believes that a node takes 16 disks. The cloud attaches 8.
#
# All twenty pods are bound, ten to a node, and the last two on each never get their disks. A bound pod is never moved,
# and the autoscaler looks only at pods with no node, so room to grow does not help. Telling the scheduler the truth
# turns those four into ordinary unschedulable pods, which the autoscaler does see.
apiVersion: ksim/v1
name: attach-limit
description: Pods are bound and never start, because a node takes fewer disks than the scheduler believes.
zones: [a]

nodeGroups:
  - name: pool
    size: 2
    max: 4
    allocatable: {cpu: 4, memory: 16Gi}
    volumeLimit: 8
    reportedVolumeLimit: 16
    pricePerHour: 0.2

workloads:
  - name: store
    kind: StatefulSet
    podManagementPolicy: Parallel
    replicas: 20
    requests: {cpu: 100m, memory: 256Mi}
    volumeClaims: [{name: data, size: 10Gi}]

autoscaler: {kind: cluster-autoscaler}

policies:
  as-is: {}
  # The CSI driver's volume-attach-limit, or KUBE_MAX_PD_VOLS on an old scheduler.
  honest-limit:
    nodeGroups.pool.reportedVolumeLimit: 8
