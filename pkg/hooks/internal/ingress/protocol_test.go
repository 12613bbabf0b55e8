package ingress

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestTheProtocolOfABackend(t *testing.T) {
	const nginx = "nginx.ingress.kubernetes.io/backend-protocol"
	for _, test := range []struct {
		key, value, appProtocol string
		on443, tls              bool
		warns, fails            string
	}{
		{},
		{on443: true, tls: true},
		{key: nginx, value: "HTTPS", tls: true},
		{key: nginx, value: " Https\r\n", tls: true},
		{key: nginx, value: "GRPCS", tls: true},
		{key: nginx, value: "GRPC", on443: true},
		{key: nginx, value: "HTTP", on443: true},
		{key: nginx, on443: true, tls: true},
		{key: "alb.ingress.kubernetes.io/backend-protocol", value: "HTTPS", tls: true},
		{key: "haproxy-ingress.github.io/backend-protocol", value: "h2-ssl", tls: true},
		{key: "ingress.kubernetes.io/secure-backends", value: "true", tls: true},
		{key: "haproxy.org/server-ssl", value: "true", tls: true},
		{key: "haproxy.org/server-ssl", value: "false"},
		{key: "traefik.ingress.kubernetes.io/service.serversscheme", value: "https", tls: true},
		{key: "konghq.com/protocol", value: "https", tls: true},
		{key: "konghq.com/protocols", value: "https"}, // This one is about the client's side.
		{key: "k8s.apisix.apache.org/upstream-scheme", value: "https", tls: true},
		{key: "ingress.pomerium.io/secure_upstream", value: "true", tls: true},
		{key: "zalando.org/skipper-backend-protocol", value: "https", tls: true},
		{key: "nginx.org/ssl-services", value: "other, console", tls: true},
		{key: "nginx.org/ssl-services", value: "other"},
		{key: "projectcontour.io/upstream-protocol.tls", value: "443,web", tls: true},
		{key: "projectcontour.io/upstream-protocol.h2", value: "8443", tls: true},
		{key: "projectcontour.io/upstream-protocol.tls", value: "443"},
		{key: "cloud.google.com/app-protocols", value: `{"web": "HTTPS"}`, tls: true},
		{key: "cloud.google.com/app-protocols", value: `{"other": "HTTPS"}`},
		{key: "route.openshift.io/termination", value: "reencrypt", tls: true},
		{key: "route.openshift.io/termination", value: "edge"},
		{key: "example.com/protocol", value: "https"},
		{key: "protocol", value: "https"},

		{appProtocol: "HTTPS", tls: true},
		{appProtocol: "tls", tls: true},
		{appProtocol: "http", on443: true},
		{appProtocol: "grpc", on443: true, tls: true},
		{appProtocol: "tcp", key: nginx, value: "HTTPS", tls: true},
		{appProtocol: "https", key: "nginx.ingress.kubernetes.io/ssl-passthrough", value: "true", tls: true},

		{appProtocol: "http", key: nginx, value: "HTTPS", warns: "appProtocol of port 8443"},
		{appProtocol: "kubernetes.io/h2c", warns: "only for gRPC"},
		{key: "nginx.ingress.kubernetes.io/ssl-passthrough", value: "true", tls: true, warns: "no client certificate"},
		{key: nginx, value: "HTPS", warns: "no such protocol"},
		{key: "cloud.google.com/app-protocols", value: `{"web"`, warns: "no such protocol"},
		{key: nginx, value: "FCGI", fails: "asks for fcgi"},
		{key: "konghq.com/protocol", value: "tcp", fails: "asks for tcp"},
	} {
		port := corev1.ServicePort{Name: "web", Port: 8443, AppProtocol: &test.appProtocol}
		if test.on443 {
			port.Port = 443
		}
		annotations := map[string]string{test.key: test.value}
		for _, on := range []struct{ ingress, service map[string]string }{{ingress: annotations}, {service: annotations}} {
			service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "console", Annotations: on.service}}
			tls, warning, err := speaksTLS(on.ingress, service, port)
			if tls != test.tls ||
				(warning == nil) != (test.warns == "") || (warning != nil && !strings.Contains(warning.Message, test.warns)) ||
				(err == nil) != (test.fails == "") || (err != nil && !strings.Contains(err.Error(), test.fails)) {
				t.Errorf("%+v: got %t, %v, %v", test, tls, warning, err)
			}
		}
	}
}
