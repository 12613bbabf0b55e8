package dnsconfig

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

var notTakenOver = v1alpha1.Problemf(reasons.NotTakenOver,
	"the stock operator made this nameserver; stop that operator and run `syncer takeover`")

// checkOwnership says why the nameserver's objects are not this DNSConfig's to write.
func checkOwnership(o observed) *v1alpha1.Problem {
	if slices.Contains(o.Parent.Finalizers, names.StockFinalizer) {
		return notTakenOver
	}
	if first := inCharge(o); first.Name != o.Parent.Name {
		return v1alpha1.Problemf(reasons.MultipleDNSConfigs, "DNSConfig %s runs the cluster's one nameserver; delete one of the two", first.Name)
	}
	for _, object := range namesakes(o) {
		labels, owner := object.GetLabels(), metav1.GetControllerOfNoCopy(object)
		switch kind := object.(conditions.Subject).GroupVersionKind().Kind; {
		case labels[names.LabelParentType] != names.ParentTypeNameserver:
			return v1alpha1.Problemf(reasons.NameCollision,
				"%s %s/%s exists and is not this DNSConfig's; delete it", kind, o.namespace, object.GetName())
		case labels[names.LabelControllerUID] == "":
			return notTakenOver
		case owner != nil && owner.UID != o.Parent.UID:
			return v1alpha1.Problemf(reasons.NameserverCreating,
				"waiting for %s %s/%s of an earlier DNSConfig to go", kind, o.namespace, object.GetName())
		}
	}
	return nil
}

// inCharge returns the DNSConfig whose name is on the nameserver, or else the
// oldest. Age comes second because a restore resets every creation time.
func inCharge(o observed) *tailscale.DNSConfig {
	all := o.Related.DNSConfigs.Sorted()
	for _, object := range namesakes(o) {
		if i := slices.IndexFunc(all, func(c *tailscale.DNSConfig) bool {
			return names.LabelValue(c.Name) == object.GetLabels()[names.LabelParent]
		}); i >= 0 {
			return all[i]
		}
	}
	return slices.MinFunc(append(all, o.Parent), func(a, b *tailscale.DNSConfig) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
}

// namesakes returns the objects that have the names of the nameserver's.
func namesakes(o observed) []metav1.Object {
	return slices.DeleteFunc([]metav1.Object{
		o.Related.find("Service", o.namespace, names.Nameserver),
		o.Related.find("Deployment", o.namespace, names.Nameserver),
		o.Related.find("ConfigMap", o.namespace, names.RecordsConfigMap),
		o.Related.find("ServiceAccount", o.namespace, names.Nameserver),
	}, func(object metav1.Object) bool { return object == nil })
}
