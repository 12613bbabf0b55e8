# What `helm uninstall` would remove. Deleting it releases no name.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configurations: [router-image.yaml]
resources:
  - ../../compositecontrollers
  - deployment.yaml
  - networkpolicy.yaml
  - poddisruptionbudget.yaml
  - service.yaml
  - serviceaccount.yaml
  - setup.yaml
  - tenant-role.yaml
