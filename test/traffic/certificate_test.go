//go:build traffic && linux

package traffic

import (
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// The backend's Pod cannot start before it has the certificate.
func TestABackendEndsTLSWithTheNamesCertificate(t *testing.T) {
	useSharedIngress(t, "own-tls")
	w.Apply(t, `
apiVersion: v1
kind: Service
metadata:
  namespace: own-tls
  name: secure
  annotations:
    tailscale.com/expose: "true"
    tailscale.com/proxy-group: ingress
    tailscale.com/hostname: own-tls
    tailsyncer.dev/certificate-secret: secure-tls
spec:
  ipFamilyPolicy: PreferDualStack
  selector: {app: secure}
  ports: [{name: https, port: 443, targetPort: 8443}, {name: udp, port: 443, targetPort: 8080, protocol: UDP}]
---
apiVersion: v1
kind: Pod
metadata: {namespace: own-tls, name: secure, labels: {app: secure}}
spec:
  containers:
    - {name: echo, image: %s, args: [-tls=/tls], volumeMounts: [{name: tls, mountPath: /tls}]}
  volumes: [{name: tls, secret: {secretName: secure-tls}}]
`, world.EchoImage)

	world.Must(t, world.Equal(w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN("own-tls"), "secure").Port, 8443))
	world.AwaitDatagram(t, w.FromTailnet, w.AddressesOf("own-tls")[0]+":443")
}
