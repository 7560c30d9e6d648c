# The only way to keep the spread is to preempt the DaemonSet's pod, which is back at once. Time must still pass.
duration: 2m
nodeGroups: [{name: open, labels: {agent: wanted}}, {name: closed, taints: ["closed:NoSchedule"]}]
priorityClasses: [{name: high, value: 1000}]
workloads:
  - {name: agent, kind: DaemonSet, labels: {tier: blue}, nodeSelector: {agent: wanted}, shutdownTime: 0s}
  - name: web
    replicas: 0
    labels: {tier: blue}
    priorityClassName: high
    topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: DoNotSchedule
        labelSelector: {matchLabels: {tier: blue}}
events: [{at: 110s, scale: {workload: web, replicas: 1}}]
expect: [{workload: web, maxPendingTime: 10s}]
