# Every image comes from one registry that needs a login, and every Pod may run on
# tainted Nodes. proxyclass.yaml has the proxies' tolerations.
global:
  imageRegistry: registry.example.com
imagePullSecrets: [{name: registry}]
tolerations: [{key: dedicated, value: platform, effect: NoSchedule}]
settings:
  default-proxy-class: platform
