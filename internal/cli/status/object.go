package status

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// Object is what an Ingress, a Service or a custom resource says of its own state. Status, doctor and render all read
// this description, so only this file knows which annotations, labels, finalizers and conditions hold the state.
type Object struct {
	metav1.ObjectMeta
	Kind *kinds.Kind
	// Group is the ProxyGroup that an Ingress or a Service names, or a ProxyGroup's own name.
	Group string
	// Summary is the condition that sums up a custom resource, or nil.
	Summary *metav1.Condition
	// Tailnet and Identities are a custom resource's spec.tailnet and its record of its devices.
	Tailnet    string
	Identities []tailscale.Identity

	// asks says that an Ingress or a Service asks for the tailnet.
	asks bool
	// digest is what the object's claims carry if they are up to date.
	digest string
	// published are the full names in the object's load balancer status.
	published []string
	// ready says that a Service has a condition that reports it ready.
	ready bool
	// entries are ours in the status of a route.
	entries []entry
	// stock says that the object belongs to the stock operator.
	stock bool
}

// Objects describes the objects of some kinds in a namespace, or in all if it is empty.
func Objects(r *kube.Reader, config settings.Settings, namespace string, which ...*kinds.Kind) (objects []*Object) {
	for _, kind := range which {
		sound := r.Err() == nil
		for _, item := range kube.Select[unstructured.Unstructured](r, kind.Resource(config.APIGroup), namespace, "") {
			objects = append(objects, describe(r, config, kind, item))
		}
		// RBAC answers before routing does, and Kubernetes' own roles do not cover Gateway API.
		if kind.OfGatewayAPI() && sound {
			r.Forbidden()
		}
	}
	return objects
}

// Sources describes the Ingresses, Services and Gateways in a namespace, or in all if it is empty.
func Sources(r *kube.Reader, config settings.Settings, namespace string) []*Object {
	return Objects(r, config, namespace, kinds.WithRole(kinds.Annotated)...)
}

func describe(r *kube.Reader, config settings.Settings, kind *kinds.Kind, item *unstructured.Unstructured) *Object {
	common := kube.As[kinds.Object](r, item)
	o := &Object{
		ObjectMeta: common.ObjectMeta, Kind: kind,
		Summary: kind.SummaryOf(common), Tailnet: common.Spec.Tailnet, Identities: common.Status.Identities,
	}
	named := names.Normalize(o.Annotations[names.AnnotationProxyGroup])
	if kind.OfGatewayAPI() {
		o.describeGatewayAPI(r, item)
	}
	switch kind {
	case kinds.ProxyGroup:
		o.Group = o.Name
	case kinds.Ingress:
		ingress := kube.As[networkingv1.Ingress](r, item)
		o.Group, o.asks, o.digest = named, asks.Ingress(ingress, config), asks.IngressDigest(ingress)
		for _, entry := range ingress.Status.LoadBalancer.Ingress {
			o.published = append(o.published, entry.Hostname)
			o.ready = o.ready || entry.IP != "" // Only an Ingress with one name, under an own domain, lists addresses.
		}
	case kinds.Service:
		service := kube.As[corev1.Service](r, item)
		o.Group, o.asks, o.digest = named, asks.Service(service, config), asks.ServiceDigest(service)
		for _, entry := range service.Status.LoadBalancer.Ingress {
			o.published = append(o.published, entry.Hostname)
		}
		o.ready = slices.ContainsFunc(service.Status.Conditions, func(c metav1.Condition) bool {
			return c.Status == metav1.ConditionTrue &&
				(strings.HasSuffix(c.Type, "EgressSvcReady") || strings.HasSuffix(c.Type, "IngressSvcConfigured") || c.Type == "TailscaleProxyReady")
		})
	}
	return o
}

func (o *Object) String() string { return kube.Describe(o.Kind.Name, o) }

// Problems returns what an Ingress or a Service was told in its status annotation. It leaves out who can fix each, which the advice says.
func (o *Object) Problems() []*v1alpha1.Problem {
	return problemLines(o.Annotations[names.AnnotationStatus])
}

func problemLines(text string) (problems []*v1alpha1.Problem) {
	for line := range strings.Lines(text) {
		if reason, message, found := strings.Cut(strings.TrimSpace(line), ": "); found {
			problems = append(problems, &v1alpha1.Problem{Reason: reason, Message: strings.TrimSuffix(message, reasons.FixerNote(reason))})
		}
	}
	return problems
}

// Verdict returns how a custom resource stands by its summary condition, and why.
func (o *Object) Verdict() (State, *v1alpha1.Problem) { return verdict(o.Generation, o.Summary) }

func verdict(generation int64, summary *metav1.Condition) (State, *v1alpha1.Problem) {
	if summary == nil {
		return Problem, v1alpha1.Problemf(reasons.NotSeen, "it has no status from tailsyncer")
	}
	switch why := (&v1alpha1.Problem{Reason: summary.Reason, Message: summary.Message}); {
	case summary.ObservedGeneration != generation:
		return Problem, stale(summary.ObservedGeneration, generation)
	case summary.Status != metav1.ConditionTrue:
		return Problem, why
	case reasons.Of(summary.Reason).Severity == reasons.Warning:
		return Warning, why
	default:
		return OK, why
	}
}

// stale is the problem of a status that describes another generation than its object has.
func stale(observed, generation int64) *v1alpha1.Problem {
	return v1alpha1.Problemf(reasons.NotAnswered, "it is at generation %d, and its status is about generation %d", generation, observed)
}

// Seen reports whether one of our controllers has picked the object up, which gives it a finalizer.
func (o *Object) Seen() bool {
	return slices.ContainsFunc(o.Finalizers, o.Kind.IsOurFinalizer) || o.heldByRetired()
}

// heldByRetired reports whether a retired controller has picked the object up. Doctor is also run before an upgrade.
func (o *Object) heldByRetired() bool {
	return slices.ContainsFunc(o.Finalizers, kinds.IsRetiredFinalizer)
}

// Unwatched reports whether only the marker sees an Ingress or a Service, and finds nothing in it that is ours.
func (o *Object) Unwatched(installed settings.Settings) bool {
	ours := o.asks && (o.Group != "" || installed.ServesUngrouped() || o.Kind == kinds.Gateway)
	return !ours && !o.Seen() && !metav1.HasLabel(o.ObjectMeta, names.LabelMarked)
}

// Unserved reports whether the object asks for the tailnet, names no group, and was not picked up.
func (o *Object) Unserved() bool {
	return o.asks && o.Group == "" && !o.Seen() && !o.Kind.OfGatewayAPI()
}

// ungrouped reports whether the object is served although it names no group.
func (o *Object) ungrouped() bool {
	marked := metav1.HasLabel(o.ObjectMeta, names.LabelMarked) || o.heldByRetired()
	return marked && names.Normalize(o.Annotations[names.AnnotationProxyGroup]) == ""
}

// serves reports whether the object's own status says that its claim on a hostname works.
func (o *Object) serves(hostname string) bool {
	return o.ready || slices.ContainsFunc(o.published, func(name string) bool { return strings.HasPrefix(name, hostname+".") })
}

// proxyName is the name that the object's DedicatedProxy has, if there is one.
func (o *Object) proxyName() string { return names.DedicatedProxy(o.Kind.Name, o.Namespace, o.Name) }
