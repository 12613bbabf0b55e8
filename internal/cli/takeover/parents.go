package takeover

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// Labels that only the stock operator gives meaning to.
const (
	// A Recorder's objects have these two, and none under tailscale.com.
	labelManagedBy, managedByStock = "app.kubernetes.io/managed-by", "tailscale-operator"
	labelInstance                  = "app.kubernetes.io/instance"
	// labelMetricsTarget names the StatefulSet that a Service or a ServiceMonitor is for.
	labelMetricsTarget = "tailscale.com/metrics-target"
)

// parentKey names a user's object as the stock operator's labels do.
type parentKey struct {
	kind            *kinds.Kind
	namespace, name string
}

func keyOf(kind *kinds.Kind, object metav1.Object) parentKey {
	return parentKey{kind, object.GetNamespace(), names.LabelValue(object.GetName())}
}

func (k parentKey) String() string {
	return kube.Describe(k.kind.Name, &metav1.ObjectMeta{Namespace: k.namespace, Name: k.name})
}

// parentOf goes by labels: standalone proxies have no owner reference, and
// Metacontroller takes it off any other object that lacks its own label. The kind is
// nil for what is not adopted along with a set of Pods.
func parentOf(object managedObject) parentKey {
	switch {
	// An EndpointSlice only has its Service's labels.
	case isCertificate(object), object.label(labelServiceType) == "egress", object.resource == kube.EndpointSlices:
		return parentKey{}
	case object.label(labelManagedBy) == managedByStock && object.label("app.kubernetes.io/name") == "recorder":
		return parentKey{kind: kinds.Recorder, name: object.label(labelInstance)}
	}
	for _, kind := range kinds.All() {
		if kind.ParentType != "" && kind.ParentType == object.label(names.LabelParentType) {
			key := parentKey{kind: kind, name: object.label(names.LabelParent)}
			if kind.Namespaced {
				key.namespace = object.label(names.LabelParentNamespace)
			}
			return key
		}
	}
	return parentKey{}
}

// byParent sorts objects by what they were made for, and keeps their order.
func byParent(objects []managedObject) map[parentKey][]managedObject {
	ofStatefulSet := map[string]parentKey{}
	for _, object := range objects {
		if object.resource == kube.StatefulSets {
			ofStatefulSet[object.GetName()] = parentOf(object)
		}
	}
	children := map[parentKey][]managedObject{}
	for _, object := range objects {
		key := parentOf(object)
		if target := object.label(labelMetricsTarget); target != "" && object.resource != kube.EndpointSlices {
			key = ofStatefulSet[target]
		}
		if key.kind != nil {
			children[key] = append(children[key], object)
		}
	}
	return children
}

// owner is a parent of one of our controllers.
type owner struct {
	kind *kinds.Kind
	metav1.Object
}

func (o owner) String() string { return kube.Describe(o.kind.Name, o) }

func (o owner) reference() metav1.OwnerReference {
	return *metav1.NewControllerRef(o, o.kind.StockResource().GroupVersion().WithKind(o.kind.Name))
}

// labelChildren labels the objects of the custom resources, whose controllers
// change nothing while the stock finalizer is there.
func (s *survey) labelChildren(fieldManager string) []step {
	var steps []step
	for _, group := range s.groups {
		steps = append(steps, adoptAll(owner{kinds.ProxyGroup, group}, s.children[keyOf(kinds.ProxyGroup, group)], fieldManager)...)
	}
	for _, held := range s.held {
		if held.Kind.RunsPods && held.Kind != kinds.ProxyGroup {
			steps = append(steps, adoptAll(owner{held.Kind, held}, s.children[keyOf(held.Kind, held)], fieldManager)...)
		}
	}
	return steps
}

// handOver removes the stock finalizers from the objects of some kinds, which
// lets our controllers act on them.
func (s *survey) handOver(which ...*kinds.Kind) []step {
	var steps []step
	for _, held := range s.held {
		if slices.Contains(which, held.Kind) {
			steps = append(steps, clearFinalizers(held))
		}
	}
	return steps
}

// plainKinds run Pods, and need no step of their own.
func plainKinds() []*kinds.Kind {
	return kinds.Where(func(kind *kinds.Kind) bool {
		return kind.Role == kinds.Custom && kind.RunsPods && kind != kinds.ProxyGroup && kind != kinds.DNSConfig
	})
}

// handOverDNS goes with the moves of the egress Services, not before: our records
// have the new ClusterIPs.
func (s *survey) handOverDNS(moves []step) []step {
	steps := s.handOver(kinds.DNSConfig)
	if waiting := slices.IndexFunc(moves, func(move step) bool { return move.blocker != "" }); waiting >= 0 {
		for i := range steps {
			steps[i].blocker = fmt.Sprintf("the DNS records stay as they are until it is possible to %s", moves[waiting].description)
		}
	}
	return steps
}
