package dedicated

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

func whyStopped(proxy *v1alpha1.DedicatedProxy) *v1alpha1.Problem {
	if proxy.Spec.Runs() {
		return nil
	}
	return cmp.Or(proxy.Spec.Problem, v1alpha1.Problemf(reasons.ProxyStopped,
		"%s no longer claims this proxy; its device is kept for a time, unless that was meant", proxy.Spec.Holder))
}

// stopPod scales the StatefulSet among some children to nothing. The Secrets stay, and so does the device.
func stopPod(children []metav1.Object) {
	for _, child := range children {
		if set, ok := child.(*appsv1.StatefulSet); ok {
			set.Spec.Replicas = new(int32(0))
		}
	}
}

// holderRules select the holder of a proxy that is stopped or deleted. Both raise the generation, which makes
// Metacontroller ask for the rules again, so a running proxy need not watch its holder.
func (c controller) holderRules(proxy *v1alpha1.DedicatedProxy) []webhook.Rule {
	if proxy.Spec.StoppedAt == nil && proxy.DeletionTimestamp == nil {
		return nil
	}
	holder := proxy.Spec.Holder
	return []webhook.Rule{webhook.Named(holderKind(holder).Resource(c.Settings.APIGroup), holder.Name).In(holder.Namespace)}
}

// holderLeft reports whether the holder has been deleted, or asks nothing of the
// tailnet any more. The binder sees only that a claim has gone, which may be an
// accident. An object that replaces the holder under its name counts as the holder.
func (c controller) holderLeft(request *request) bool {
	if object, asking := c.holder(request); object != nil {
		return !asking
	}
	return !request.Parent.Spec.Restored
}

// deletedByAccident reports whether a deleted proxy is still claimed, or about to be
// again. Deleting a proxy that is refused or no longer served is deliberate, and releases its device.
func (c controller) deletedByAccident(request *request) bool {
	spec := &request.Parent.Spec
	object, asking := c.holder(request)
	ungrouped := asking && metav1.HasLabel(*object, names.LabelMarked) && names.Normalize(object.Annotations[names.AnnotationProxyGroup]) == ""
	return ungrouped && !spec.Released && (spec.Runs() || spec.Problem == nil)
}

// holder returns the object that has the holder's name, if any, and whether it asks for the tailnet.
func (c controller) holder(request *request) (object *metav1.ObjectMeta, asking bool) {
	holder := request.Parent.Spec.Holder
	// A changed flag must not look like the holder leaving, so the holder may also ask under the flags that its device was granted with.
	granted := deviceOf(request.Parent).Terms.Restore(c.Settings)
	if holderKind(holder) == kinds.Ingress {
		if ingress := request.Related.Ingresses.Get(holder.Namespace, holder.Name); ingress != nil {
			return &ingress.ObjectMeta, ingress.DeletionTimestamp == nil && (asks.Ingress(ingress, c.Settings) || asks.Ingress(ingress, granted))
		}
	} else if service := request.Related.Services.Get(holder.Namespace, holder.Name); service != nil {
		return &service.ObjectMeta, service.DeletionTimestamp == nil && (asks.Service(service, c.Settings) || asks.Service(service, granted))
	}
	return nil, false
}

// leaveState lets a proxy go, and leaves its state Secret for the next one to adopt:
//  1. Give the Secret the proxy's anchor, which saves it from the garbage collector.
//  2. Wait to see that, and drop the finalizer.
//
// It reports false if there is no Secret to leave, as after a deletion in the foreground.
func leaveState(proxy *v1alpha1.DedicatedProxy, set proxyset.Set) (response webhook.Response, kept bool) {
	state, cluster := set.StateSecret(0), v1alpha1.AnchorOf(proxy)
	observed := set.Children.Secrets.Get(state.Namespace, state.Name)
	if observed == nil || observed.DeletionTimestamp != nil || cluster == "" || set.Abandoned() {
		return response, false
	}
	state.OwnerReferences = v1alpha1.Owners(cluster, *metav1.NewControllerRef(proxy, proxy.GroupVersionKind()))
	for _, recorded := range proxy.Status.Identities {
		// The next proxy may ask for other tags, and would take a device with these for someone else's.
		metav1.SetMetaDataAnnotation(&state.ObjectMeta, names.AnnotationDeviceTags, strings.Join(recorded.Tags, " "))
	}
	response = webhook.Response{Status: proxy.Status, Children: []metav1.Object{state}, Finalized: v1alpha1.AnchorOf(observed) == cluster}
	for _, child := range set.KeepAll() {
		if child.GetName() != state.Name {
			response.Children = append(response.Children, child)
		}
	}
	return response, true
}
