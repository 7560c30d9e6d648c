name: node-loss
description: What was done to a real control plane (1.34.3). observed.tsv is what followed.
duration: 1100s
include: [cluster.json]
timing: {startupTime: 1s, volumeAttach: 1s, volumeDetach: 1s}
events:
  - {at: 100s, failNodes: {names: [a-0, a-1, a-2, b-0, b-1, b-2, b-3, c-0, c-1, c-2, c-3]}}
  - {at: 580s, deleteNodes: {names: [a-1]}}
  - {at: 580s, taint: {nodes: {names: [a-2]}, add: ["node.kubernetes.io/out-of-service:NoExecute"]}}
