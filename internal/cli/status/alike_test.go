package status_test

import (
	"strings"
	"testing"
)

func TestTheTreeTellsWhatTheObjectIsTold(t *testing.T) {
	egressGroup := strings.Replace(group, "ingress", "egress", 1)
	for name, test := range map[string]struct {
		manifests         []string
		about, mark, text string
	}{
		"a targetPort": {
			[]string{group, strings.Replace(web, "number: 80", "number: 8080", 1)},
			"ingress/web", "Ingress InvalidIngressBackend", "NoUsableRoute",
		},
		"an ignored field": {
			[]string{group, strings.Replace(web, "[shop]", "[shop], secretName: shop-tls", 1)},
			"ingress/web", "Ingress FieldIgnored", "secretName",
		},
		"a subnet's host": {
			[]string{egressGroup, strings.Replace(remote, "fqdn: db.example.ts.net", "ip: 192.168.50.9", 1)},
			"service/remote", "Egress route RoutesNotAccepted", "acceptRoutes",
		},
		"one family": {
			[]string{group, balancer, `{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: [{addresses: [10.244.0.9]}],
  metadata: {name: db, namespace: default, labels: {kubernetes.io/service-name: db}}}`},
			"service/db", "", "carries nothing",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			c.apply(test.manifests...)
			if tree := c.explain(c.Client(), test.about); marked(t, tree) != test.mark || !strings.Contains(tree.String(), test.text) {
				t.Errorf("want %q marked, and %q, in:\n%s", test.mark, test.text, tree)
			}
		})
	}
}
