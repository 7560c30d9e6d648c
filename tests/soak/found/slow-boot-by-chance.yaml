# Some machines boot too slowly for the autoscaler, but a later one will be in time: no pod may be proven stuck.
duration: 45m
nodeGroups:
  - {name: g0, instanceType: m5.2xlarge}
  - {name: g2, max: 8, bootTime: {lognormal: {median: 90s, p95: 4m}}, repairAfter: 5m}
autoscaler: {kind: cluster-autoscaler, maxNodeProvisionTime: 1m}
events: [{at: 8m, for: 7m, failZone: a}]
workloads: [{name: w1, replicas: 9, requests: {cpu: 3}}]
expect: [{workload: w1, stuck: false}]
