package routerconfig_test

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/offline/sim"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/routerconfig"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// tenant adds a name with one listener and some Secrets, each of which has a certificate of about 10 KiB.
func tenant(t *testing.T, plan *routerconfig.Plan, secrets webhook.Set[corev1.Secret], namespace string, count int) {
	t.Helper()
	listener := v1alpha1.Listener{Name: "https", Port: 443, TLS: true}
	for i := range count {
		hosts := []string{fmt.Sprint(namespace, i, ".example.com")}
		for j := range 120 {
			hosts = append(hosts, fmt.Sprintf("%045d.example.com", j))
		}
		data, err := sim.NewCertificate(1, now, hosts...)
		if err != nil {
			t.Fatal(err)
		}
		reference := v1alpha1.SecretReference{Namespace: namespace, Name: fmt.Sprint("tls-", i)}
		listener.Certificates, secrets[reference.String()] = append(listener.Certificates, reference), &corev1.Secret{Data: data}
	}
	address := netip.AddrFrom4([4]byte{100, 100, 0, byte(len(plan.Names))})
	plan.Names = append(plan.Names,
		routerconfig.Name{Hostname: namespace, Namespace: namespace, Address: address, Listeners: []v1alpha1.Listener{listener}})
}

func defaultPlan() *routerconfig.Plan {
	return &routerconfig.Plan{OwnCertificates: true, Budget: ingressconfig.Budget, NamespaceBudget: ingressconfig.NamespaceBudget(2000)}
}

func TestTenantsNeitherOverflowTheSecretNorDisplaceAnother(t *testing.T) {
	plan, secrets := defaultPlan(), webhook.Set[corev1.Secret]{}
	tenant(t, plan, secrets, "modest", 1)
	present, _ := plan.Render(secrets, nil, now)

	// The greedy names are older, so only what is served already can save the modest one.
	for _, namespace := range []string{"a", "b", "c"} {
		tenant(t, plan, secrets, namespace, 60)
	}
	plan.Names = append(plan.Names[1:], plan.Names[0])
	files, written := plan.Render(secrets, present, now)

	size := 0
	for _, content := range files {
		size += len(content)
	}
	if size > corev1.MaxSecretSize || size < ingressconfig.Budget*9/10 {
		t.Errorf("the Secret has %d bytes", size)
	}
	if modest := written["modest"]; len(modest.Ports) != 1 || modest.Certificates != nil {
		t.Errorf("the modest name has %+v", modest)
	}
	if first := written["a"]; first.Bytes > plan.NamespaceBudget || first.Certificates[0].Reason != reasons.GroupFull {
		t.Errorf("the first greedy name has %+v", first)
	}
}

func TestANamespaceHasOnlySoManySecretsRead(t *testing.T) {
	plan, secrets := defaultPlan(), webhook.Set[corev1.Secret]{}
	tenant(t, plan, secrets, "greedy", 70)
	tenant(t, plan, secrets, "modest", 1)
	if read := plan.Secrets(); len(read["greedy"]) != 62 || len(read["modest"]) != 1 {
		t.Errorf("it reads %d and %d", len(read["greedy"]), len(read["modest"]))
	}
}
