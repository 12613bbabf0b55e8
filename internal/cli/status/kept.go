package status

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// readCertificates returns the binder's TLS Secrets, or none if the user may not read them.
func readCertificates(r *kube.Reader, namespace string) []*corev1.Secret {
	selector := labels.Set{names.LabelBinder: v1alpha1.BinderName, names.LabelSecretType: kubetypes.LabelSecretTypeCerts}
	secrets := kube.Select[corev1.Secret](r, kube.Secrets, namespace, selector.String())
	r.Forbidden()
	return secrets
}

// keptNodes returns what is kept for a time on behalf of the objects that a query chooses, whether or not they still exist.
func keptNodes(query Query, known *facts, certificates []*corev1.Secret) (nodes []*Node) {
	add := func(kind, name, keptFor string, until time.Time, record string) {
		node := newNode(kind, name).fine("for %s until %s"+toRelease, keptFor, until.UTC().Format(time.RFC3339), record)
		node.KeptUntil, nodes = until.UTC(), append(nodes, node)
	}
	for _, name := range slices.Sorted(maps.Keys(known.services)) {
		service := known.services[name]
		if spec := &service.Spec; spec.Phase == v1alpha1.PhaseRetained && service.DeletionTimestamp == nil && query.chooses(spec.Holder) {
			add("Kept address", names.TailscaleService(name), spec.KeptFor(), spec.RetainedUntil(), "vipservice "+name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(known.routes)) {
		route := known.routes[name]
		if until, kept := keptUntil(route); kept && query.chooses(route.Spec.Holder) {
			add("Kept route", name, route.Spec.Holder.String(), until, "egressroute "+name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(known.proxies)) {
		proxy := known.proxies[name]
		if spec := &proxy.Spec; spec.StoppedAt != nil && spec.Device != nil && proxy.DeletionTimestamp == nil && query.chooses(spec.Holder) {
			nodes = append(nodes, newNode("Kept device", spec.Device.Hostname).fine(
				"for %s since %s, until --address-retention has passed"+toRelease,
				spec.Holder, spec.StoppedAt.UTC().Format(time.RFC3339), "dedicatedproxy "+name))
		}
	}
	for _, secret := range certificates {
		holder := v1alpha1.Source{
			Kind: secret.Labels[names.LabelParentType], Namespace: secret.Labels[names.LabelParentNamespace], Name: secret.Labels[names.LabelParent],
		}
		if until, kept := keptUntil(secret); kept && query.chooses(holder) {
			add("Kept certificate", secret.Name, "namespace "+holder.Namespace, until, "secret -n "+secret.Namespace+" "+secret.Name)
		}
	}
	return nodes
}

const toRelease = "\nTo release it now: kubectl delete %s"

// Kept reports whether a tree stands for something that is kept for a time, and not for an object.
func (n *Node) Kept() bool { return strings.HasPrefix(n.Kind, "Kept ") }

func keptUntil(object metav1.Object) (until time.Time, kept bool) {
	until, err := time.Parse(time.RFC3339, object.GetAnnotations()[names.AnnotationKeptUntil])
	return until, err == nil
}

func (q Query) chooses(holder v1alpha1.Source) bool {
	inNamespace := cmp.Or(q.Namespace, holder.Namespace) == holder.Namespace
	if q.Name == "" {
		return inNamespace
	}
	return strings.EqualFold(q.Kind, holder.Kind) && q.Name == holder.Name && (inNamespace || strings.EqualFold(q.Kind, "ProxyGroup"))
}
