# A chart as people write one: with none of the API server's defaults, and with values that it spells differently.
# live.json is what kubectl got back for it from Kubernetes 1.34.3.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations: {checksum/config: "3f9a"}
    spec:
      serviceAccountName: default
      hostNetwork: false
      nodeSelector: {}
      tolerations:
        - {key: dedicated, value: web, effect: NoSchedule}
      initContainers:
        - {name: migrate, image: migrate, args: ["--password=hunter2"]}
      containers:
        - name: web
          image: "web:1"
          ports: [{name: http, containerPort: 8080}]
          env:
            - {name: PASSWORD, value: hunter2}
            - {name: EMPTY, value: ""}
            - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory}}}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: web, key: token, optional: no}}}
          resources:
            requests: {cpu: 0.5, memory: 1024Mi}
            limits: {memory: 1.5Gi}
          readinessProbe: {httpGet: {port: http}, initialDelaySeconds: 0}
          livenessProbe: {grpc: {port: 9000}, timeoutSeconds: 0}
          lifecycle: {preStop: {httpGet: {path: /stop, port: 8080}}}
          securityContext: {runAsNonRoot: True, capabilities: {drop: [ALL], add: []}}
          volumeMounts: [{name: config, mountPath: /etc/web, readOnly: false}]
      volumes:
        - {name: config, configMap: {name: web}}
        - {name: key, secret: {secretName: web, defaultMode: 0400}}
        - {name: scratch, emptyDir: {sizeLimit: 0.5Gi}}
        - {name: logs, hostPath: {path: /var/log}}
        - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: db, image: "db:1", command: [db, --key, hunter2]}]
      volumes:
        - name: cache
          ephemeral:
            volumeClaimTemplate:
              spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      hostNetwork: true
      containers: [{name: agent, image: "agent:latest", ports: [{containerPort: 9100}]}]
