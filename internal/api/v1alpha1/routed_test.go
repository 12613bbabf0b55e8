package v1alpha1_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

func rule(path, service, host string) routing.Rule {
	made := routing.Rule{Match: routing.Match{Path: path}}
	if service != "" {
		made.Backends = []routing.Backend{{Service: service, Host: host, Port: 80, Weight: 1}}
	}
	return made
}

func secure(secret string, rules ...routing.Rule) *v1alpha1.Routed {
	listener := v1alpha1.Listener{Name: "https", Port: 443, TLS: true, Rules: rules}
	listener.Certificates = []v1alpha1.SecretReference{{Namespace: secret, Name: secret}}
	return &v1alpha1.Routed{Listeners: []v1alpha1.Listener{listener}}
}

func TestARefusedEditKeepsWhatBothRoutedOffersAskFor(t *testing.T) {
	served := secure("old", rule("/changed", "a/x", "10.0.0.1"), rule("/removed", "a/x", "10.0.0.1"), rule("/", "a/y", "10.0.0.2"))
	next := secure("new", rule("/added", "a/x", "10.0.0.1"), rule("/changed", "a/z", "10.0.0.3"), rule("/", "a/y", "10.0.0.9"))
	next.Listeners = append(next.Listeners, v1alpha1.Listener{Name: "http", Port: 80})

	// The listener has no certificate left, and must not turn to that of the name on the tailnet.
	want := secure("", rule("/changed", "", ""), rule("/", "a/y", "10.0.0.9"))
	if diff := cmp.Diff(want, served.Common(next)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestARoutedOfferFollowsBackendsInOtherNamespaces(t *testing.T) {
	spec := v1alpha1.VIPServiceSpec{Holder: v1alpha1.Source{Namespace: "gateway"}}
	spec.Offer.Routed = secure("tls", rule("/a", "a/x", "10.0.0.1"), rule("/b", "b/x", "10.0.0.2"), rule("/", "a/x", "10.0.0.1"))
	backends := spec.Backends()
	if namespace, name := backends[1].Locate(spec.Holder); len(backends) != 2 || namespace != "b" || name != "x" {
		t.Fatalf("the backends are %v", backends)
	}

	want := secure("tls", rule("/a", "a/x", ""), rule("/b", "b/x", "10.0.0.2"), rule("/", "a/x", ""))
	if diff := cmp.Diff(want, spec.Offer.WithBackends([]v1alpha1.Backend{{Service: "a/x"}}).Routed); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if host := spec.Offer.Routed.Listeners[0].Rules[0].Backends[0].Host; host != "10.0.0.1" {
		t.Errorf("the original now has the host %q", host)
	}
}
