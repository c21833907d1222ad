apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: radiofix
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: radiofix}
