# A variant of zonal-volume.yaml: the disk's zone has a group, but somebody set its maximum to 0.
#
# The room to grow in the other zone is of no use. The autoscaler's NotTriggerScaleUp event gives a reason for each
# group, and "max node group size reached" is the one to act on.
apiVersion: ksim/v1
name: group-at-max
description: The one group in the disk's zone may not grow.
zones: [eu-west-1a, eu-west-1b]

nodeGroups:
  - {name: workers-a, zones: [eu-west-1a], size: 2, max: 6, allocatable: &shape {cpu: 4, memory: 16Gi}, pricePerHour: 0.2}
  - {name: workers-b, zones: [eu-west-1b], size: 0, max: 0, allocatable: *shape, pricePerHour: 0.2}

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
  # The wait becomes a scan, a boot, an attach and a start: under two minutes.
  raise-max:
    nodeGroups.workers-b.max: 1
  # Does not help.
  raise-other-max:
    nodeGroups.workers-a.max: 20
