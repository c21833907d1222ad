apiVersion: v1
kind: Service
metadata:
  name: radiofix
  labels: {app.kubernetes.io/name: radiofix}
spec:
  selector: {app.kubernetes.io/name: radiofix}
  ports:
    - {name: http, port: 8000, targetPort: http}
