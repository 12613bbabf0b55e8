package status

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// subject is the object at the root of a tree, and what it shows by itself.
type subject struct {
	metav1.ObjectMeta
	kind  *kinds.Kind
	group string
	// asks says that the object asks for the tailnet, as far as the default settings tell.
	asks bool
	// published are the full names in its status.
	published []string
	// routed says that an egress Service is reported ready.
	routed bool

	// digest is what its claims have if they are up to date.
	digest string

	// custom is set for a custom resource, and stock says that it is the stock operator's.
	custom *kinds.Object
	stock  bool
}

func newSubject(kind *kinds.Kind, meta metav1.ObjectMeta) *subject {
	return &subject{ObjectMeta: meta, kind: kind, group: names.Normalize(meta.Annotations[names.AnnotationProxyGroup])}
}

func ingressSubject(ingress *networkingv1.Ingress) *subject {
	s := newSubject(kinds.Ingress, ingress.ObjectMeta)
	s.asks, s.digest = asks.Ingress(ingress, settings.Default()), asks.IngressDigest(ingress)
	for _, entry := range ingress.Status.LoadBalancer.Ingress {
		s.published = append(s.published, entry.Hostname)
	}
	return s
}

func serviceSubject(service *corev1.Service) *subject {
	s := newSubject(kinds.Service, service.ObjectMeta)
	s.asks, s.digest = asks.Service(service, settings.Default()), asks.ServiceDigest(service)
	for _, entry := range service.Status.LoadBalancer.Ingress {
		s.published = append(s.published, entry.Hostname)
	}
	s.routed = slices.ContainsFunc(service.Status.Conditions, func(c metav1.Condition) bool {
		return c.Status == metav1.ConditionTrue &&
			(strings.HasSuffix(c.Type, "EgressSvcReady") || strings.HasSuffix(c.Type, "IngressSvcConfigured") || c.Type == "TailscaleProxyReady")
	})
	return s
}

// problems parses the status annotation.
func (s *subject) problems() []*v1alpha1.Problem {
	var problems []*v1alpha1.Problem
	for line := range strings.Lines(s.Annotations[names.AnnotationStatus]) {
		if reason, message, found := strings.Cut(strings.TrimSpace(line), ": "); found {
			problems = append(problems, &v1alpha1.Problem{Reason: reason, Message: message})
		}
	}
	return problems
}

// serves reports whether the object's own status says that a claim works.
func (s *subject) serves(hostname string) bool {
	return s.routed || slices.ContainsFunc(s.published, func(name string) bool { return strings.HasPrefix(name, hostname+".") })
}

// seen reports whether Metacontroller has ever looked at the object for us.
func (s *subject) seen() bool { return slices.ContainsFunc(s.Finalizers, s.kind.IsOurFinalizer) }
