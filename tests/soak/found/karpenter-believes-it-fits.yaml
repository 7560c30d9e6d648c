# Karpenter does not know that only one pod may have the claim. Asked why it launches nothing, it must have a reason.
duration: 10m
nodeGroups: [{name: pool, max: 7}]
autoscaler: {kind: karpenter}
workloads: [{name: web, replicas: 2, volumeClaims: [{name: data, accessModes: [ReadWriteOncePod]}]}]
expect: [{workload: web, stuck: true}]
