apiVersion: apps/v1
kind: Deployment
metadata:
  name: radiofix
spec:  # The autoscaler sets the replicas.
  selector:
    matchLabels: {app.kubernetes.io/name: radiofix}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: radiofix}
    spec:
      # Otherwise the Service named radiofix would set RADIOFIX_PORT to tcp://...
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: radiofix}
      containers:
        - name: radiofix
          image: radiofix
          ports:
            - {name: http, containerPort: 8000}
          env:
            - name: RADIOFIX_API_KEY
              valueFrom:
                secretKeyRef: {name: radiofix, key: api-key}
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {cpu: "2", memory: 1Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          lifecycle:
            preStop:  # Keep serving until the Service has stopped sending requests here.
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
