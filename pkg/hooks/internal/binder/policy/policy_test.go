package policy_test

import (
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/binder/policy"
)

func TestEgressTargets(t *testing.T) {
	rules := policy.New(nil, []*v1alpha1.ExposurePolicy{
		{Spec: v1alpha1.ExposurePolicySpec{Namespaces: []string{"team-*"}, EgressTargets: []string{" {namespace}-*.Example.ts.net. ", "100.64.1.0/24", "[bad"}}},
		{Spec: v1alpha1.ExposurePolicySpec{Namespaces: []string{"team-b"}, EgressTargets: []string{"FD7A:115C:A1E0:0::9"}}},
		{Spec: v1alpha1.ExposurePolicySpec{Namespaces: []string{"locked"}, EgressTargets: []string{}}},
		{Spec: v1alpha1.ExposurePolicySpec{Namespaces: []string{"*"}, Hostnames: []string{}}},
	})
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
		if problem := rules.CheckEgress(test.namespace, "out", &test.egress); (problem == nil) != test.allowed {
			t.Errorf("%s to %+v: got %v, want allowed=%v", test.namespace, test.egress, problem, test.allowed)
		}
	}
}
