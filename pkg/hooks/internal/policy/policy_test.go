package policy_test

import (
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/policy"
)

func TestEgressTargets(t *testing.T) {
	rules := policy.New(nil, []*v1alpha1.ExposurePolicy{
		{Spec: v1alpha1.ExposurePolicySpec{
			Namespaces: []string{"team-*"}, EgressTargets: []string{" {namespace}-*.Example.ts.net. ", "100.64.1.0/24", "[bad"},
		}},
		{Spec: v1alpha1.ExposurePolicySpec{Namespaces: []string{"team-b"}, EgressTargets: []string{"FD7A:115C:A1E0:0::9"}}},
		{Spec: v1alpha1.ExposurePolicySpec{Namespaces: []string{"locked"}, EgressTargets: []string{}}},
		{Spec: v1alpha1.ExposurePolicySpec{Namespaces: []string{"*"}, Hostnames: []string{}}},
	}, nil)
	for _, test := range []struct {
		namespace string
		egress    v1alpha1.Egress
		allowed   bool
	}{
		{"team-a", v1alpha1.Egress{FQDN: "team-a-db.example.ts.net"}, true},
		{"team-a", v1alpha1.Egress{FQDN: "team-b-db.example.ts.net"}, false},
		{"team-a", v1alpha1.Egress{IP: "100.64.1.7"}, true},
		{"team-a", v1alpha1.Egress{IP: "100.64.2.7"}, false},
		{"team-a", v1alpha1.Egress{IP: "fd7a:115c:a1e0::9"}, false},
		{"team-b", v1alpha1.Egress{IP: "fd7a:115c:a1e0::9"}, true},
		{"locked", v1alpha1.Egress{IP: "100.64.1.7"}, false},
		{"free", v1alpha1.Egress{IP: "100.64.2.7"}, true},
	} {
		if problem := rules.For(test.namespace).CheckEgress(&test.egress, nil); (problem == nil) != test.allowed {
			t.Errorf("%s to %+v: got %v, want allowed=%v", test.namespace, test.egress, problem, test.allowed)
		}
	}
}

func TestANameBelongsToTheLongestNamespace(t *testing.T) {
	limit := &v1alpha1.ExposurePolicy{Spec: v1alpha1.ExposurePolicySpec{
		Namespaces: []string{"*"}, Hostnames: []string{"{namespace}-*", "*-{namespace}", "team-a-public"}, Tags: []string{"tag:{namespace}*"},
	}}
	rules := policy.New(nil, []*v1alpha1.ExposurePolicy{limit}, policy.Namespaces{"team": {}, "team-a": {}, "red-team": {}})
	for _, test := range []struct {
		namespace, hostname, tag string
		allowed                  bool
	}{
		{"team", "team-db", "tag:team", true},
		{"team", "team-b-db", "tag:team-b", true},
		{"team", "team-a-public", "tag:team", true},
		{"team-a", "team-a-db", "tag:team-a", true},
		{"team", "team-a-db", "tag:team", false},
		{"team", "db-red-team", "tag:team", false},
		{"team", "team-db", "tag:team-a", false},
	} {
		offer, tenant := &v1alpha1.Offer{Hostname: test.hostname, Tags: []string{test.tag}}, rules.For(test.namespace)
		if problem := tenant.CheckOffer(offer, nil); (problem == nil) != test.allowed {
			t.Errorf("%+v: got %v", test, problem)
		}
		if problem := tenant.CheckOffer(offer, offer); problem != nil {
			t.Errorf("%+v lost what it had: %v", test, problem)
		}
	}
}
