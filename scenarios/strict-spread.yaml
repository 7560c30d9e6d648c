# The strict spread.
#
# Zone c has no room, and it is tempting to expect that its three replicas wait. But a maxSkew of 1 lets no zone get
# more than one pod ahead of the emptiest, and the emptiest has none. So a and b take one each, and seven of the nine
# are Pending beside two nearly idle nodes.
apiVersion: ksim/v1
name: strict-spread
description: One full zone and a hard spread leave seven of nine replicas pending, not three.
zones: [a, b, c]

nodeGroups:
  - {name: roomy, zones: [a, b], size: 2, allocatable: {cpu: 16, memory: 64Gi}}
  - {name: full, zones: [c], size: 1, allocatable: {cpu: 500m, memory: 64Gi}}

workloads:
  - name: web
    replicas: 9
    requests: {cpu: 1}
    topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule}

policies:
  as-is: {}
  # A preference, not a rule.
  schedule-anyway:
    workloads.web.topologySpreadConstraints.0.whenUnsatisfiable: ScheduleAnyway
  # Only moves the limit: six run, and three wait.
  wider-skew:
    workloads.web.topologySpreadConstraints.0.maxSkew: 3
  # Keeps the promise of three in each zone.
  room-in-every-zone:
    nodeGroups.full.allocatable.cpu: 4
