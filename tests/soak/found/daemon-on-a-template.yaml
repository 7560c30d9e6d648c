# A group's template carries the DaemonSet's pod, which repels `web`: no new node could take it.
duration: 45m
nodeGroups: [{name: live}, {name: empty, min: 0, max: 1}]
autoscaler: {kind: cluster-autoscaler}
workloads:
  - {name: agent, kind: DaemonSet}
  - name: web
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: agent}}}
expect: [{workload: web, stuck: true}]
