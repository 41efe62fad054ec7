# The viewer. It is a pod of its own, since it must show that the bridge is down, and the runbook for that.
apiVersion: v1
kind: Secret
metadata: {name: airvane-viewer}
data: $settings
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: airvane-viewer}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: airvane-viewer}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: &viewer {app.kubernetes.io/name: airvane, app.kubernetes.io/component: viewer}
  template:
    metadata:
      labels: *viewer
      annotations:
        checksum/settings: $settings_digest
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: viewer
          image: $image
          command: [airvane, viewer]
          args:
            - --config=/etc/airvane/airvane.yml
            - --web.listen-address=:9103
            - $prometheus_flag
            - $alertmanager_flag
            - --bridge.url=http://airvane:9102
          ports:
            - {name: http, containerPort: 9103, protocol: TCP}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
          readinessProbe:
            httpGet: {path: /-/healthy, port: http}
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/airvane, readOnly: true}
            - {name: state, mountPath: /var/lib/airvane}
      volumes:
        - {name: settings, secret: {secretName: airvane-viewer, defaultMode: 0440}}
        - {name: state, persistentVolumeClaim: {claimName: airvane-viewer}}
---
apiVersion: v1
kind: Service
metadata:
  name: airvane-viewer
  labels: {app.kubernetes.io/name: airvane, app.kubernetes.io/component: viewer}
spec:
  type: ClusterIP
  selector: {app.kubernetes.io/name: airvane, app.kubernetes.io/component: viewer}
  ports:
    - {name: http, port: 9103, protocol: TCP}
