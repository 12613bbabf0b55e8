package scenarios_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/scenario"
)

// installSteps each apply one object of an installation that is right as a whole.
var installSteps = []string{
	`apply: {kind: IngressClass, metadata: {name: tailscale}, spec: {controller: tailscale.com/ts-ingress}}`,
	`apply: {kind: ProxyClass, metadata: {name: small}, spec: {}}`,
	`apply: {kind: Secret, metadata: {namespace: tailscale, name: oauth}, stringData: {client_id: id, client_secret: secret-of-staging}}`,
	`apply: {kind: Tailnet, metadata: {name: staging}, spec: {loginUrl: $api/tailnets/staging, credentials: {secretName: oauth}}}`,
	`group ingress: {spec: {proxyClass: small}}`,
	`group egress`,
	`group unused: {spec: {tailnet: staging}}`,
	`group kube-apiserver: {spec: {kubeAPIServer: {mode: auth}}}`,
	`apply: {kind: ServiceAccount, metadata: {namespace: tailscale, name: kube-apiserver-auth-proxy}}`,
	`apply: {kind: Connector, metadata: {name: router}, spec: {proxyClass: small, tailnet: staging, exitNode: true}}`,
	`apply: {kind: DNSConfig, metadata: {name: dns}, spec: {nameserver: {}}}`,
	`backend web`,
	`ingress web`,
	`ingress own --group=none: {metadata: {labels: {tailscale.com/proxy-class: small}}}`,
	`service db`,
	`group routed --router --replicas=1`,
	`gatewayclass tailscale --group=routed`,
	`gateway edge`,
	`route web`,
	`egress remote --ip=100.64.0.9`,
}

func TestNothingFailsDuringAnInstallInAnyOrder(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			order := slices.Clone(installSteps)
			if slices.Reverse(order); seed > 0 {
				rand.New(rand.NewPCG(seed, 0)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			}
			text := "- gateway-api\n- delete ingressclass/tailscale\n- never Failed\n- " + strings.Join(order, "\n- wait 5s\n- ") +
				"\n- expect health Current binder proxyclass tailnet proxygroup connector dnsconfig ingress service/db service/remote" +
				" gateway/edge httproute/web\n"
			story, err := scenario.Parse(t.Name(), []byte(text))
			if err == nil {
				err = scenario.RunOffline(t.Context(), story)
			}
			if err != nil {
				t.Errorf("%v\n%s", err, text)
			}
		})
	}
}
