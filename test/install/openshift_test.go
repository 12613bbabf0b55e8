package install

import (
	"slices"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
)

const (
	onOpenShift = "--api-versions=security.openshift.io/v1"
	constraints = "tailsyncer-constraints"
)

func TestOpenShiftChoosesTheUserOfTheChartsPods(t *testing.T) {
	const bundled = "--set=metacontroller.install=true"
	pods := podTemplates(t, helmTemplate(t, onOpenShift, bundled))
	for _, name := range []string{"syncer", "setup", "metacontroller"} {
		const want = `{"runAsNonRoot":true,"seccompProfile":{"type":"RuntimeDefault"}}`
		if got := text(t, pods[name].Spec.SecurityContext); got != want {
			t.Errorf("%s has the security context %s, want %s", name, got, want)
		}
	}
	wantIn(t, "a user that was chosen", syncerPod(t, helmTemplate(t, onOpenShift, "--set=podSecurityContext.runAsUser=1000650000")),
		`"runAsUser":1000650000`)
	wantIn(t, "another cluster's Pod", syncerPod(t, helmTemplate(t)), `"runAsUser":65532`)
}

func TestOnlyTheChartsOwnNamespaceMayUseOpenShiftsConstraints(t *testing.T) {
	installed := helmTemplate(t, onOpenShift, "--set=proxies.namespace=edge")
	granted := typed[rbacv1.Role](t, installed["Role "+constraints])
	binding := typed[rbacv1.RoleBinding](t, installed["RoleBinding "+constraints])
	role(granted.Rules).require(t, resource{"security.openshift.io/v1", "securitycontextconstraints"}, "", "use")
	if granted.Namespace != "edge" || !slices.Equal(granted.Rules[0].ResourceNames, []string{"anyuid", "nonroot-v2", "privileged"}) {
		t.Errorf("the Role is %s", text(t, granted))
	}
	if binding.Namespace != "edge" || len(binding.Subjects) != 1 || binding.Subjects[0].Name != "system:serviceaccounts:edge" {
		t.Errorf("the RoleBinding is %s", text(t, binding))
	}

	for _, args := range [][]string{
		{},
		{onOpenShift, "--set=proxies.namespace=default"},
		{onOpenShift, "--set=proxies.createNamespace=false"},
		{onOpenShift, "--set=besideStock=true"},
	} {
		if helmTemplate(t, args...)["RoleBinding "+constraints] != nil {
			t.Errorf("with %v, the constraints are granted", args)
		}
	}
}

func TestMetacontrollerMayListPodsInOpenShiftsEndpointSlices(t *testing.T) {
	metacontrollerRole(t).require(t, resource{"discovery.k8s.io/v1", "endpointslices"}, "/restricted", "create")
}
