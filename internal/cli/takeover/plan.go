package takeover

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
)

// stage is a set of steps that must all be over before the next stage starts.
type stage struct {
	title string
	steps []step
	// settle is how long to pause after a step was taken.
	settle time.Duration
}

// plan returns the stages that have steps left.
func plan(s *survey, options Options) []stage {
	moves := s.repointEgress(options.Drop)
	// The plain kinds run Pods, and need no stage of their own.
	plain := kinds.Where(func(kind *kinds.Kind) bool {
		return kind.RunsPods && kind != kinds.ProxyGroup && kind != kinds.DNSConfig
	})
	podless := kinds.Where(func(kind *kinds.Kind) bool { return !kind.RunsPods && kind != kinds.Tailnet })
	return slices.DeleteFunc([]stage{
		{title: "Keep what must outlive the stock chart", steps: s.keepShared()},
		{title: "Let new egress Pods become ready", steps: s.openGates()},
		{title: "Carry over the operator ID", steps: s.carryOperatorID()},
		{title: "Hand over the Tailnets", steps: s.handOver(kinds.Tailnet)},
		{title: "Label the stock objects for adoption", steps: slices.Concat(s.labelChildren(options.FieldManager), s.markCertificates())},
		{title: "Start the groups, with their configs frozen", steps: s.freezeGroups()},
		{title: "Claim every name that is served", steps: slices.Concat(
			s.awaitNames(options.Drop), s.carryEgressPorts(options.Drop), s.awaitGrants())},
		{title: "Let the groups rebuild their configs", steps: s.releaseGroups()},
		{title: "Hand over the other proxies", steps: append(s.adoptStandalones(options.FieldManager), s.handOver(plain...)...)},
		{title: "Point egress Services and DNS at the new addresses", steps: slices.Concat(moves, s.handOverDNS(moves)),
			settle: options.DNSDelay},
		// The finalizers go late, so that an object deleted meanwhile still has its name
		// released by one operator or the other.
		{title: "Clear the stock finalizers", steps: append(s.handOver(podless...), s.releaseAccounts()...)},
		{title: "Remove what is no longer used", steps: slices.Concat(
			s.removeCertificateRoles(), s.removeEgressServices(), s.unmarkCertificates(), s.removePolicies())},
		{title: "Wait until no proxy needs the stock operator or its chart", steps: append(s.awaitOwnAccounts(), s.awaitUngated()...)},
	}, func(stage stage) bool { return len(stage.steps) == 0 })
}

// dropped reports whether --drop names a hostname, or an object by its namespace/name.
func dropped(drop []string, name string) bool {
	return slices.ContainsFunc(drop, func(given string) bool {
		return names.Hostname(strings.ToLower(strings.TrimSpace(given))) == name
	})
}

// step is a change, or a wait, or a change that has to wait.
type step struct {
	description string
	// blocker says why the step can't be taken now.
	blocker string
	change  change
}

// edit returns the step that patches an object's metadata.
func edit(resource schema.GroupVersionResource, object metav1.Object, to metadata, format string, args ...any) step {
	return step{description: fmt.Sprintf(format, args...), change: change{resource, object, &patch{Metadata: to}}}
}

// deletion returns the step that deletes an object.
func deletion(object managedObject) step {
	return step{description: "delete " + object.String(), change: change{resource: object.resource, object: object}}
}

// change is one write to an object as it was surveyed.
type change struct {
	resource schema.GroupVersionResource
	object   metav1.Object
	// patch is nil to delete the object.
	patch *patch
}

// patch is a JSON merge patch, in which null removes a key.
type patch struct {
	Metadata metadata          `json:"metadata"`
	Spec     any               `json:"spec,omitempty"`
	Data     map[string][]byte `json:"data,omitempty"`
	// Status, if set, sends the patch to that subresource.
	Status *corev1.PodStatus `json:"status,omitempty"`
}

type metadata struct {
	ResourceVersion string                      `json:"resourceVersion"`
	Labels          map[string]*string          `json:"labels,omitempty"`
	Annotations     map[string]*string          `json:"annotations,omitempty"`
	Finalizers      *[]string                   `json:"finalizers,omitempty"`
	OwnerReferences []metav1.OwnerReference     `json:"ownerReferences,omitempty"`
	ManagedFields   []metav1.ManagedFieldsEntry `json:"managedFields,omitempty"`
}

func patchSpec(resource schema.GroupVersionResource, object metav1.Object, spec any) change {
	return change{resource: resource, object: object, patch: &patch{Spec: spec}}
}

// apply reports false if the object has changed or gone since the survey. The
// next round then plans afresh.
func (c change) apply(ctx context.Context, client dynamic.Interface) (done bool, err error) {
	objects := client.Resource(c.resource).Namespace(c.object.GetNamespace())
	if c.patch == nil {
		err = objects.Delete(ctx, c.object.GetName(), metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(c.object.GetUID()))})
	} else {
		c.patch.Metadata.ResourceVersion = c.object.GetResourceVersion()
		text, _ := json.Marshal(c.patch) // It holds only API types.
		var subresource []string
		if c.patch.Status != nil {
			subresource = []string{"status"}
		}
		options := metav1.PatchOptions{FieldManager: "syncer-takeover"}
		_, err = objects.Patch(ctx, c.object.GetName(), types.MergePatchType, text, options, subresource...)
	}
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

func withoutStockFinalizers(finalizers []string) *[]string {
	return new(slices.DeleteFunc(slices.Clone(finalizers), stockoperator.IsFinalizer))
}
