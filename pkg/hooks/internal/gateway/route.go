package gateway

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/policy"
)

// noticeGrace is how long a route stays with a Gateway whose notice has gone. One that was deleted by accident is back by then.
const noticeGrace = 30 * time.Second

type routeRelated struct {
	Notices    webhook.Set[v1alpha1.GatewayNotice] `json:"GatewayNotice.tailsyncer.dev/v1alpha1"`
	Services   webhook.Set[corev1.Service]         `json:"Service.v1"`
	Grants     grants                              `json:"ReferenceGrant.gateway.networking.k8s.io/v1beta1"`
	Namespaces policy.Namespaces                   `json:"Namespace.v1"`
}

// NewHTTPRoute returns the controller of HTTPRoutes.
func NewHTTPRoute(config settings.Settings, now func() time.Time) webhook.Controller {
	return routes[gatewayapi.HTTPMatch]{kinds.HTTPRoute, httpMatch, config, now}.hooks()
}

// NewGRPCRoute returns the controller of GRPCRoutes.
func NewGRPCRoute(config settings.Settings, now func() time.Time) webhook.Controller {
	return routes[gatewayapi.GRPCMatch]{kinds.GRPCRoute, grpcMatch, config, now}.hooks()
}

// routes is the controller of the routes whose matches have the type M. It sees everyone's, so it sets no finalizer and no label.
type routes[M any] struct {
	kind      *kinds.Kind
	readMatch func(M) (routing.Match, error)
	settings  settings.Settings
	now       func() time.Time
}

func (c routes[M]) hooks() webhook.Controller {
	return webhook.Hooks[gatewayapi.Route[M], webhook.None, routeRelated]{
		Name: c.kind.Controllers[0].Route, Style: webhook.Decorator, Parent: c.kind.GroupVersion.WithKind(c.kind.Name),
		Customize: c.rules, Sync: c.sync,
	}
}

func isGateway(parent gatewayapi.Reference) bool {
	return parent.Is(gatewayapi.Group, kinds.Gateway.Name)
}

func (c routes[M]) rules(route *gatewayapi.Route[M]) []webhook.Rule {
	addressees := []string{names.Addressee(c.kind.Name, route.Namespace, route.Name)}
	for _, parent := range route.Spec.ParentRefs {
		if isGateway(parent) {
			addressees = append(addressees, names.Addressee(kinds.Gateway.Name, parent.From(route.Namespace).Namespace, parent.Name))
		}
	}
	if len(addressees) == 1 {
		return nil
	}
	core := corev1.SchemeGroupVersion
	rules := []webhook.Rule{
		webhook.WithLabelIn(v1alpha1.GatewayNotices, names.LabelNoticeFor, addressees...),
		webhook.Named(core.WithResource("namespaces"), route.Namespace),
	}
	var backends []gatewayapi.Reference
	for _, r := range route.Spec.Rules {
		for _, backend := range r.BackendRefs {
			backends = append(backends, backend.Reference)
			rules = append(rules, webhook.Named(core.WithResource("services"), backend.Name).In(backend.From(route.Namespace).Namespace))
		}
	}
	return append(rules, grantRules(route.Namespace, backends)...)
}

func (c routes[M]) sync(_ context.Context, request *webhook.Request[gatewayapi.Route[M], webhook.None, routeRelated]) webhook.Response {
	route, related, now := request.Parent, &request.Related, c.now()
	p, t := c.read(route, related)
	notices := readNotices(related.Notices)

	var response webhook.Response
	var ours []gatewayapi.ParentStatus
	for _, written := range route.Spec.ParentRefs {
		parent, before := written.From(route.Namespace), earlierEntry(route.Status.Parents, written)
		n, found := notices[parent.String()]
		var next []metav1.Condition
		switch {
		case !isGateway(written), !found && before == nil:
			continue
		case found:
			next = t.conditions(n, whyDetached(n.Listeners, p, parent), ignored.InRoute(&route.ObjectMeta, n.PerHostname))
		default:
			gone := "Gateway " + parent.String() + " is gone, or is no longer of our class" + reasons.FixerNote(reasons.Pending)
			next = []metav1.Condition{pending(gatewayapi.ConditionAccepted, gone)}
		}
		next = conditions.Replace(before, route.Generation, now, next...)
		if !found {
			left := meta.FindStatusCondition(next, gatewayapi.ConditionAccepted).LastTransitionTime.Add(noticeGrace).Sub(now)
			if left <= 0 {
				continue
			}
			response.ResyncWithin(left)
		}
		ours = append(ours, gatewayapi.ParentStatus{ParentRef: written, ControllerName: gatewayapi.Controller, Conditions: next})
		parent.Group, parent.Kind = nil, ""
		p.Parents = append(p.Parents, parent)
	}
	if len(p.Parents) > 0 {
		response.Children = []metav1.Object{p.object(&route.ObjectMeta)}
	}
	if entries := withEntries(route.Status.Parents, ours); !equality.Semantic.DeepEqual(entries, route.Status.Parents) {
		response.Status = gatewayapi.RouteStatus{Parents: entries}
	}
	return response
}

// read returns a route's part, which has no parents yet, and what is wrong with its rules.
func (c routes[M]) read(route *gatewayapi.Route[M], related *routeRelated) (*part, translation) {
	from := gatewayapi.Reference{Kind: c.kind.Name, Namespace: route.Namespace}
	t := translate(route.Spec.Rules, c.readMatch, resolver{from, related.Services, related.Grants, c.settings.ClusterDomain})
	if refusal := ignored.ProtectionOf(&route.ObjectMeta, nil).Refusal; refusal != nil {
		t.close(refusal)
	}
	if t.bytes() > maxRouteBytes {
		t.rules, t.refusal = nil, v1alpha1.Problemf(reasons.ClaimTooLarge,
			"its matches, each with its rule's filters and backends, come to more than the %d KiB that a route may have; split it up",
			maxRouteBytes>>10)
	}
	p := &part{
		Kind: c.kind.Name, Namespace: route.Namespace, Name: route.Name, Since: route.CreationTimestamp.UTC(),
		Hostnames: route.Spec.Hostnames, Refused: t.refusal != nil, Rules: t.rules, Bytes: t.bytes(),
	}
	if namespace := related.Namespaces[route.Namespace]; namespace != nil {
		p.Labels = namespace.Labels
	}
	if tags, found := route.Annotations[names.AnnotationTags]; found {
		p.Tags = &tags
	}
	return p, t
}

// conditions returns a route's entry for one parent. Warnings have no condition in the specification, so Accepted tells of them.
func (t *translation) conditions(n notice, detached *v1alpha1.Problem, warnings []*v1alpha1.Problem) []metav1.Condition {
	const mostWarnings = 8
	refusal, message := cmp.Or(detached, t.refusal), "the Gateway takes the route"
	if n.Refused {
		refusal = cmp.Or(refusal, n.Problem)
	}
	warnings = slices.Concat(t.warnings, warnings)
	for _, warning := range warnings[:min(len(warnings), mostWarnings)] {
		message += "\n" + warning.WithFixer().String()
	}
	all := []metav1.Condition{
		unless(refusal, gatewayapi.ConditionAccepted, message), unless(t.unresolved, gatewayapi.ConditionResolvedRefs, "all backends were found"),
	}
	if refusal == nil && t.dropped != nil {
		all = append(all, conditions.True(gatewayapi.ConditionPartiallyInvalid, t.dropped.Reason, t.dropped.WithFixer().Message))
	}
	if refusal == nil && n.Problem != nil {
		all = append(all, unless(n.Problem, gatewayapi.ConditionServed, ""))
	}
	return all
}

func isEntryFor(parent gatewayapi.Reference) func(gatewayapi.ParentStatus) bool {
	// The API server fills in the defaults of a status too.
	plain := func(r gatewayapi.Reference) gatewayapi.Reference {
		r.Group, r.Kind = nil, ""
		return r
	}
	return func(entry gatewayapi.ParentStatus) bool {
		return entry.IsOurs() && plain(entry.ParentRef) == plain(parent)
	}
}

func earlierEntry(entries []gatewayapi.ParentStatus, parent gatewayapi.Reference) []metav1.Condition {
	if i := slices.IndexFunc(entries, isEntryFor(parent)); i >= 0 {
		return entries[i].Conditions
	}
	return nil
}

// withEntries replaces our entries where they stand. Another controller that put its own last would otherwise never come to rest.
func withEntries(stored, ours []gatewayapi.ParentStatus) []gatewayapi.ParentStatus {
	entries := []gatewayapi.ParentStatus{}
	for _, entry := range stored {
		if !entry.IsOurs() {
			entries = append(entries, entry)
		} else if i := slices.IndexFunc(ours, isEntryFor(entry.ParentRef)); i >= 0 {
			entries = append(entries, ours[i])
			ours = slices.Delete(ours, i, i+1)
		}
	}
	return append(entries, ours...)
}
