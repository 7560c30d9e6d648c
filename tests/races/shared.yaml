# Uses all that threads share: imported objects, applied files, a trace, and the time zone database.
include: [../manifests/live.json]
duration: 20m
nodeGroups:
  - {name: pool, instanceType: m5.large, size: 1, max: 3}
workloads:
  - {name: batch, kind: Job, requests: {cpu: 1}, runTime: {exponential: 2m}, arrivals: {trace: jobs.csv}}
  - {name: report, kind: CronJob, schedule: "*/5 * * * *", timeZone: Europe/Paris}
events:
  - {at: 1m, apply: {include: [../manifests/chart.yaml]}}
  - {every: {exponential: 5m}, for: 2m, failNodes: {count: 1}}
policies:
  fixed: {}
  autoscaler: {autoscaler.kind: cluster-autoscaler}
  karpenter: {autoscaler.kind: karpenter}
  snapshot: {include: [../formats/snapshot-v1/cluster.json]}
