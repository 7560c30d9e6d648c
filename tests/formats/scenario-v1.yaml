# A node holds one replica and costs $0.50 an hour. At 30m a second replica is wanted, and waits unless there are two.
apiVersion: ksim/v1
name: fixture
kubernetes: "1.34"
duration: 1h
nodeGroups:
  - {name: pool, size: 1, allocatable: {cpu: 2, memory: 4Gi}, pricePerHour: 0.5}
workloads:
  - {name: web, replicas: 1, requests: {cpu: 2}, startupTime: 0s}
events:
  - {name: peak, at: 30m, scale: {workload: web, replicas: 2}}
policies:
  one: {}
  two: {nodeGroups.pool.size: 2}
