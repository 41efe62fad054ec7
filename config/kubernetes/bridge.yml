# The bridge. `airvane render --kubernetes` fills in the image, the ports and the settings, and adds the namespace.
apiVersion: v1
kind: Secret
metadata: {name: airvane}
data: $settings
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: airvane}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}
---
# It has no rights. For MWAA or Cloud Composer, bind it to an identity in that cloud.
apiVersion: v1
kind: ServiceAccount
metadata: {name: airvane}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: airvane}
spec:
  # Two bridges would each receive a part of the metrics, and neither would be right.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: &bridge {app.kubernetes.io/name: airvane, app.kubernetes.io/component: bridge}
  template:
    metadata:
      labels: *bridge
      annotations:
        # Changed settings recreate the pod.
        checksum/settings: $settings_digest
    spec:
      serviceAccountName: airvane
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: bridge
          image: $image
          args:
            - --config=/etc/airvane/airvane.yml
            - --statsd.listen-udp=:8125
            - --statsd.listen-tcp=
            - --web.listen-address=:9102
          ports: $container_ports
          # No limit: a throttled bridge loses datagrams, and its memory grows with the number of DAGs.
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          # The Service drops datagrams until the pod is ready, so this asks often, and gives up late.
          startupProbe:
            httpGet: {path: /-/ready, port: http}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /-/healthy, port: http}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/airvane, readOnly: true}
            - {name: state, mountPath: /var/lib/airvane}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: settings, secret: {secretName: airvane, defaultMode: 0440}}
        - {name: state, persistentVolumeClaim: {claimName: airvane}}
        - {name: scratch, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: airvane
  labels: {app.kubernetes.io/name: airvane, app.kubernetes.io/component: bridge}
spec:
  # Airflow resolves its StatsD host only once. A cluster IP outlives the pod; a headless Service's address would not.
  type: ClusterIP
  selector: {app.kubernetes.io/name: airvane, app.kubernetes.io/component: bridge}
  ports: $service_ports
