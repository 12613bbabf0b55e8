package takeover

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
)

// The steps here give the stock operator's objects to our controllers.

// parent is an object that one of our controllers acts on.
type parent struct {
	kind *kinds.Kind
	metav1.Object
}

// labelChildren labels the objects of the custom resources, whose controllers
// change nothing while the stock finalizer is there.
func (s *survey) labelChildren(fieldManager string) (steps []step) {
	for _, group := range s.groups {
		steps = append(steps, adoptAll(parent{kinds.ProxyGroup, group}, s.children[keyOf(kinds.ProxyGroup, group)], fieldManager)...)
	}
	for _, held := range s.held {
		if held.Kind.RunsPods && held.Kind != kinds.ProxyGroup {
			steps = append(steps, adoptAll(parent{held.Kind, held}, s.children[keyOf(held.Kind, held)], fieldManager)...)
		}
	}
	return steps
}

func adoptAll(to parent, children []managedObject, fieldManager string) (steps []step) {
	for _, child := range children {
		if child.label(names.LabelControllerUID) != string(to.GetUID()) {
			steps = append(steps, adopt(to, child, fieldManager))
		}
	}
	return steps
}

// adopt makes a child look as if Metacontroller had written it. Otherwise the
// fields that only the stock operator sets would stay in it for good.
func adopt(to parent, child managedObject, fieldManager string) step {
	kind := to.kind.StockResource().GroupVersion().WithKind(to.kind.Name)
	adoption := edit(child.resource, child, metadata{
		Labels:          map[string]*string{names.LabelControllerUID: new(string(to.GetUID()))},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(to, kind)},
		Finalizers:      withoutStockFinalizers(child.GetFinalizers()),
	}, "label %s for %s", child, kube.Describe(kind.Kind, to))

	if !hasLastingFields(child) {
		var err error
		if adoption.change.patch.Metadata.ManagedFields, err = handOverFields(child.Unstructured, fieldManager); err != nil {
			adoption.blocker = fmt.Sprintf("the managedFields of %s can't be read: %v", child, err)
		}
	}
	return adoption
}

// hasLastingFields reports whether a child has fields that our hooks leave out, and that must stay. Metacontroller would
// delete them if it owned them: a proxy's state, the config that a standalone proxy reads until it is replaced, and the
// pull secrets that the stock chart gave a ServiceAccount.
func hasLastingFields(child managedObject) bool {
	return child.resource == kube.Secrets && child.label(names.LabelSecretType) != kubetypes.LabelSecretTypeConfig ||
		child.resource == kube.ServiceAccounts && child.Object["imagePullSecrets"] != nil
}

// handOverFields gives the stock operator's fields to Metacontroller. The operator's field manager is named
// after its binary, which varies, so it is recognized as the manager of a label that only the operator sets.
func handOverFields(object *unstructured.Unstructured, fieldManager string) ([]metav1.ManagedFieldsEntry, error) {
	// csaupgrade moves only the fields of Update operations, but the stock operator writes a PeerRelay's objects with Apply.
	entries := object.GetManagedFields()
	for i, entry := range entries {
		if entry.Manager == "peerrelay-reconciler" {
			entries[i].Operation = metav1.ManagedFieldsOperationUpdate
		}
	}
	managers := sets.New[string]()
	for _, label := range []string{names.LabelManaged, labelManagedBy} {
		field := fieldpath.NewSet(fieldpath.MakePathOrDie("metadata", "labels", label))
		for _, entry := range csaupgrade.FindFieldsOwners(entries, metav1.ManagedFieldsOperationUpdate, field) {
			managers.Insert(entry.Manager)
		}
	}
	upgraded := object.DeepCopy()
	upgraded.SetManagedFields(entries)
	err := csaupgrade.UpgradeManagedFields(upgraded, managers, fieldManager)
	return upgraded.GetManagedFields(), err
}

// handOver removes the stock finalizers from the objects of some kinds, which
// lets our controllers act on them.
func (s *survey) handOver(which ...*kinds.Kind) (steps []step) {
	for _, held := range s.held {
		if slices.Contains(which, held.Kind) {
			steps = append(steps, edit(held.Kind.StockResource(), held, metadata{Finalizers: &held.Others},
				"remove %s from %s", strings.Join(held.Stock, " and "), held))
		}
	}
	return steps
}

// handOverDNS waits until every egress Service can move, since our DNS records hold the new ClusterIPs.
func (s *survey) handOverDNS(moves []step) []step {
	steps := s.handOver(kinds.DNSConfig)
	if waiting := slices.IndexFunc(moves, func(move step) bool { return move.blocker != "" }); waiting >= 0 {
		for i := range steps {
			steps[i].blocker = fmt.Sprintf("the DNS records stay as they are until it is possible to %s", moves[waiting].description)
		}
	}
	return steps
}

// standalone is the stock operator's proxy for an Ingress or a Service that names no group.
type standalone struct {
	source   stockoperator.Held
	children []managedObject
	// record is to own the children. It is nil until the binder has made it.
	record *v1alpha1.DedicatedProxy
}

func (s *survey) standalones() (found []standalone) {
	for _, held := range s.held {
		if children := s.children[keyOf(held.Kind, held)]; held.Standalone() && len(children) > 0 {
			found = append(found, standalone{held, children, s.dedicated[names.DedicatedProxy(held.Kind.Name, held.Namespace, held.Name)]})
		}
	}
	return found
}

// awaitGrants waits until each standalone proxy has a DedicatedProxy that runs. Any other would stop the proxy on adopting it.
func (s *survey) awaitGrants() (steps []step) {
	for _, proxy := range s.standalones() {
		why := "has no DedicatedProxy"
		switch record := proxy.record; {
		case record == nil && proxy.source.Annotations[names.AnnotationStatus] != "":
			why = fmt.Sprintf("says %q", proxy.source.Annotations[names.AnnotationStatus])
		case record == nil:
		case record.Spec.Runs():
			continue
		case record.Spec.Problem != nil:
			why = "is refused: " + record.Spec.Problem.String()
		default:
			why = "has no claim"
		}
		steps = append(steps, step{
			description: fmt.Sprintf("wait for %s to be granted a DedicatedProxy", proxy.source),
			blocker: fmt.Sprintf("%s %s (see syncer status -A; --drop %s/%s leaves it as it is)",
				proxy.source, why, proxy.source.Namespace, proxy.source.Name),
		})
	}
	return steps
}

// adoptStandalones hands the proxies over: a DedicatedProxy's controller acts once all its children are labelled.
func (s *survey) adoptStandalones(fieldManager string) (steps []step) {
	for _, proxy := range s.standalones() {
		record := proxy.record
		if record == nil { // Only a dry run gets this far without one.
			record = &v1alpha1.DedicatedProxy{}
			record.Name, record.UID = names.DedicatedProxy(proxy.source.Kind.Name, proxy.source.Namespace, proxy.source.Name), "unknown"
		}
		steps = append(steps, adoptAll(parent{kinds.DedicatedProxy, record}, proxy.children, fieldManager)...)
	}
	return steps
}
