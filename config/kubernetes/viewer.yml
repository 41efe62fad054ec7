# Serves the runbooks. It is a pod of its own, since one of them is for a bridge that is down.
apiVersion: apps/v1
kind: Deployment
metadata: {name: airvane-viewer}
spec:
  replicas: 1
  selector:
    matchLabels: &viewer {app.kubernetes.io/name: airvane, app.kubernetes.io/component: viewer}
  template:
    metadata:
      labels: *viewer
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: viewer
          image: $image
          command: [airvane, viewer]
          args:
            - --web.listen-address=:9103
            - $prometheus_flag
            - $link_flag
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
