# The group over three zones.
#
# The Cluster Autoscaler judges a group by one template node, copied from a live one. This group has nodes in a and b,
# so its template is never in c, where the disk is, and the autoscaler concludes that growing it cannot help. In fact
# the cloud would put the very next node in c.
apiVersion: ksim/v1
name: multi-zone-group
description: One group spans three zones, and the autoscaler's template shows only one of them.
zones: [a, b, c]

nodeGroups:
  - {name: pool, size: 2, max: 6, allocatable: {cpu: 4, memory: 16Gi}, pricePerHour: 0.2}

volumes:
  - {claim: data-db-0, zone: c, size: 50Gi}

workloads:
  - {name: db, kind: StatefulSet, requests: {cpu: 1}, volumeClaims: [{name: data, size: 50Gi}]}

autoscaler: {kind: cluster-autoscaler}

policies:
  as-is: {}
  # Each zone then has a template of its own.
  group-per-zone:
    nodeGroups.pool.perZone: true
  # Karpenter picks the zone from the pod.
  karpenter:
    autoscaler: {kind: karpenter}
