apiVersion: ksim/v1
include: [cluster.json]
