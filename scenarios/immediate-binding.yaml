# A disk is made before its pod is placed.
#
# With volumeBindingMode: Immediate, the provisioner picks a zone from the claim's name, and knows nothing of the pod.
# This class allows all four of the region's zones, and the cluster has nodes in three. registry-1's disk lands in the
# fourth, and registry-2 is never even made, since a StatefulSet starts its pods in order.
apiVersion: ksim/v1
name: immediate-binding
description: A disk is made in the one zone that has no node.
zones: &region [us-central1-a, us-central1-b, us-central1-c, us-central1-f]

nodeGroups:
  - {name: pool, zones: &used [us-central1-a, us-central1-c, us-central1-f], size: 3, allocatable: {cpu: 2, memory: 8Gi}}

storageClasses:
  - {name: standard, default: true, volumeBindingMode: Immediate, zones: *region}

workloads:
  - name: registry
    kind: StatefulSet
    replicas: 3
    requests: {cpu: 100m}
    volumeClaims: [{name: datadir, size: 1Gi}]

# Both act on new disks only: one that is already in the wrong zone stays there until its claim is deleted.
policies:
  as-is: {}
  # The scheduler picks the node first, and the disk follows.
  wait-for-consumer:
    storageClasses.standard.volumeBindingMode: WaitForFirstConsumer
  zones-with-nodes:
    storageClasses.standard.zones: *used
