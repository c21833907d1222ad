apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, autoscaler.yaml, disruption-budget.yaml]
images:
  - {name: radiofix, newName: registry.example.org/radiofix, newTag: 0.2.0}  # Where you pushed it.
