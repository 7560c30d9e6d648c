# The pods that repel `web` are first counted while a made-up one is on a template.
duration: 20m
nodeGroups: [{name: pool}]
priorityClasses: [{name: high, value: 1000}]
autoscaler: {kind: cluster-autoscaler, forceDs: true}
workloads:
  - name: agent
    kind: DaemonSet
    labels: {tier: blue}
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - &apart {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {tier: blue}}}
          - *apart
  - {name: web, labels: {tier: blue}, priorityClassName: high}
expect: [{workload: agent, stuck: true}, {workload: web, stuck: false}]
