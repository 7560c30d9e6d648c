# A zone is lost. What comes back by itself, how long does it take, and what never does?
#
# web is a Deployment. Its pods in the lost zone are missing for about six minutes before anything is Pending: most of a
# minute until the nodes are found not Ready, then five more while the pods tolerate that. Only then does the
# autoscaler hear of them.
#
# db is a StatefulSet, which never runs two pods of one name. Its pod stays Terminating, since a dead kubelet cannot
# confirm that it stopped. Twenty minutes after the autoscaler finds the dead nodes unneeded it removes them, and the
# pod is made again, only to stay Pending: its disk is in the lost zone.
#
#   ksim run scenarios/zone-outage.yaml
#   ksim compare scenarios/zone-outage.yaml
apiVersion: ksim/v1
name: zone-outage
description: One of three zones is lost, and stays lost.
duration: 1h
zones: [eu-west-1a, eu-west-1b, eu-west-1c]

nodeGroups:
  - name: general
    size: 6
    max: 10
    allocatable: {cpu: 4, memory: 16Gi}
    pricePerHour: 0.192

workloads:
  - name: db
    namespace: shop
    kind: StatefulSet
    replicas: 3
    requests: {cpu: 500m, memory: 4Gi}
    volumeClaims: [{name: data, size: 200Gi}]
    topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule}
  - name: web
    namespace: shop
    replicas: 12
    requests: {cpu: 1500m, memory: 2Gi}

autoscaler: {kind: cluster-autoscaler}

events:
  - {name: outage, at: 10m, failZone: eu-west-1b}

policies:
  as-is: {}
  # Give up on a silent node after 30 seconds, not 300.
  impatient:
    workloads.web.tolerations:
      - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
  # Keep enough nodes that two zones hold everything: no wait for a boot, but more to pay every day.
  spare-nodes:
    nodeGroups.general.size: 9
  # Only the zone's return brings the database's replica back.
  zone-returns:
    events.0.for: 15m
  # Too late: the zone's nodes have been removed, and the group's template is of another zone. See multi-zone-group.yaml.
  zone-returns-late:
    events.0.for: 30m
