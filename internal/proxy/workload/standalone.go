package workload

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// OwnConfigDir is where a Pod sees the files of its config Secret. The kubelet
// expands it in the value of a variable.
const OwnConfigDir = configRoot + "$(POD_NAME)"

// Source is an object that has proxies to itself.
type Source struct {
	// Type is the value of names.LabelParentType.
	Type string
	// Namespace is empty for a cluster-scoped object.
	Namespace, Name string
}

// Standalone returns the names and labels of a source's own proxies in a
// namespace. The caller adds what they run.
func Standalone(namespace string, source Source) Set {
	name := names.Standalone(source.Type, source.Namespace, source.Name)
	return Set{
		Name:        name,
		Namespace:   namespace,
		ServiceName: name,
		Labels: map[string]string{
			names.LabelManaged:         "true",
			names.LabelParentType:      source.Type,
			names.LabelParent:          names.LabelValue(source.Name),
			names.LabelParentNamespace: source.Namespace, // Present and empty for a Connector, as the stock operator has it.
		},
		Headless: true,
	}
}

// HeadlessService returns the Service whose name resolves to the set's Pods.
func (s Set) HeadlessService() *corev1.Service {
	return &corev1.Service{
		TypeMeta:   webhook.TypeMeta(corev1.SchemeGroupVersion, "Service"),
		ObjectMeta: s.meta(s.Name),
		Spec: corev1.ServiceSpec{
			ClusterIP:      corev1.ClusterIPNone,
			Selector:       s.selector().MatchLabels,
			IPFamilyPolicy: new(corev1.IPFamilyPolicyPreferDualStack),
		},
	}
}
