package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/quota"
)

// Severity says whether a problem should stop a change from being merged.
type Severity string

// The severities.
const (
	// Error is for an object that is invalid or refused, in whole or in part.
	Error Severity = "error"
	// Warning is for an object that is accepted, but may not do what was meant.
	Warning Severity = "warning"
	// Note is for what could not be checked.
	Note Severity = "note"
)

// Problem is something wrong with one object.
type Problem struct {
	Severity Severity `json:"severity"`
	// Source is absent for an object that is not in the input.
	Source  *input.Source `json:"source,omitzero"`
	Object  string        `json:"object"`
	Reason  string        `json:"reason"`
	Message string        `json:"message"`

	// key is set if the object is of a kind that the cluster has.
	key apiserver.Key
}

// String has the form that editors and CI systems know from compilers.
func (p Problem) String() string {
	line := fmt.Sprintf("%s: %s: %s: %s", p.Severity, p.Object, p.Reason, p.Message)
	if p.Source == nil {
		return line
	}
	return p.Source.String() + ": " + line
}

// about returns a problem of an object in the cluster. [cluster.findProblems] adds its source.
func about(key apiserver.Key, severity Severity, reason, message string) Problem {
	return Problem{severity, nil, key.String(), reason, message, key}
}

// reported returns a problem that a hook has reported, with the severity that its reason has.
func reported(key apiserver.Key, reason, message string) Problem {
	if reasons.Of(reason).Severity == reasons.Error {
		return about(key, Error, reason, message)
	}
	return about(key, Warning, reason, message)
}

// unreadProblems tells of what gave no objects to check.
func unreadProblems(unread []input.Unread) (problems []Problem) {
	for _, item := range unread {
		problem := Problem{Severity: Note, Source: &item.Source, Object: item.What, Reason: reasons.NotChecked}
		switch {
		case item.Broken:
			problem.Severity, problem.Reason, problem.Message = Error, reasons.Unreadable, item.Advice
		case item.MentionsTailscale:
			problem.Message = "it mentions Tailscale and was not checked; " + item.Advice
		default:
			problem.Message = "it was passed over; " + item.Advice
		}
		problems = append(problems, problem)
	}
	return problems
}

// findProblems adds to the input's own problems what a user would find with kubectl describe, and sorts all in the input's order.
func (c *cluster) findProblems(given manifests, problems []Problem) []Problem {
	sources := status.Sources(c.reader, c.options.Settings, "")
	services := all[v1alpha1.VIPService](c, kinds.VIPService.Name)
	for _, source := range sources {
		for _, problem := range source.Problems() {
			problems = append(problems, reported(c.keyOf(source), problem.Reason, problem.Message))
		}
	}
	problems = c.withUnreadyNames(problems, services)
	problems = slices.Concat(problems, c.failures(), c.verdicts(), c.routingProblems(given))
	problems = c.withEvents(problems)
	problems = c.withCertificateLimits(problems, services)
	problems = c.withIgnored(problems, given)
	problems = c.withoutUnsound(excuseVariants(problems, given), given)

	for i, problem := range problems {
		if object, found := given.byKey[problem.key]; found && problem.Source == nil {
			problems[i].Source = &object.Source
		}
	}
	slices.SortStableFunc(problems, func(a, b Problem) int {
		first, second := cmp.Or(a.Source, &input.Source{}), cmp.Or(b.Source, &input.Source{})
		return cmp.Or(cmp.Compare(first.File, second.File), cmp.Compare(first.Line, second.Line))
	})
	return problems
}

func (c *cluster) keyOf(object *status.Object) apiserver.Key {
	return c.key(object.Kind.Name, object.Namespace, object.Name)
}

// withUnreadyNames adds why a name is not ready, unless its holder was told. ProtocolNotForwarded is
// otherwise a warning, and becomes an error where it keeps the whole name from being served.
func (c *cluster) withUnreadyNames(problems []Problem, services []*v1alpha1.VIPService) []Problem {
	for _, service := range services {
		holder, ready := service.Spec.Holder, meta.FindStatusCondition(service.Status.Conditions, v1alpha1.ConditionReady)
		if !hasRole(holder.Kind, kinds.Annotated) || ready == nil || ready.Status == metav1.ConditionTrue {
			continue
		}
		key := c.key(holder.Kind, holder.Namespace, holder.Name)
		switch told := slices.IndexFunc(problems, func(p Problem) bool { return p.key == key && p.Reason == ready.Reason }); {
		case told < 0:
			problems = append(problems, reported(key, ready.Reason, ready.Message))
		case ready.Reason == reasons.ProtocolNotForwarded:
			problems[told].Severity = Error
		}
	}
	return problems
}

// failures returns the syncs that failed and the proxies that crashed.
func (c *cluster) failures() (problems []Problem) {
	for _, failure := range c.Failures() {
		problems = append(problems, about(failure.Parent, Error, reasons.SyncError, failure.Err.Error()))
	}
	if err := c.Sim().Crashes(); err != nil {
		namespace := "Namespace " + c.options.Settings.Namespace
		problems = append(problems, Problem{Severity: Error, Object: namespace, Reason: reasons.ProxyCrash, Message: err.Error()})
	}
	return problems
}

// verdicts returns what the summary conditions of the custom resources report.
func (c *cluster) verdicts() (problems []Problem) {
	for _, object := range status.Objects(c.reader, c.options.Settings, "", kinds.Summarized(c.options.Settings.APIGroup)...) {
		switch state, why := object.Verdict(); {
		case object.Summary == nil: // Its sync failed, which is reported.
		case state == status.Problem:
			// The cluster is at rest, so even a step of progress will never end.
			problems = append(problems, about(c.keyOf(object), Error, why.Reason, why.Message))
		case state == status.Warning:
			problems = append(problems, about(c.keyOf(object), Warning, why.Reason, why.Message))
		}
	}
	return problems
}

// withEvents adds the other warnings about custom resources. A summary condition has one reason, and each problem has an Event.
func (c *cluster) withEvents(problems []Problem) []Problem {
	events := all[corev1.Event](c, "Event")
	// An Event's name is a hash, which is no order for people.
	slices.SortFunc(events, func(a, b *corev1.Event) int {
		return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Message, b.Message))
	})
	for _, event := range events {
		object := event.InvolvedObject
		if event.Type != corev1.EventTypeWarning || !hasRole(object.Kind, kinds.Custom) {
			continue
		}
		key := c.key(object.Kind, object.Namespace, object.Name)
		// The summary of an object that is ready holds the messages of all its warnings.
		told := func(p Problem) bool {
			return p.key == key && p.Reason == event.Reason && strings.Contains(p.Message, event.Message)
		}
		if !slices.ContainsFunc(problems, told) {
			problems = append(problems, reported(key, event.Reason, event.Message))
		}
	}
	return problems
}

// withCertificateLimits gives one warning for each of Let's Encrypt's limits that the input would pass if all of it were new.
// It takes the place of the hooks' warnings, which go by what the simulated authority has issued.
func (c *cluster) withCertificateLimits(problems []Problem, services []*v1alpha1.VIPService) []Problem {
	problems = slices.DeleteFunc(problems, func(problem Problem) bool {
		return problem.Reason == reasons.CertificateLimit || problem.Reason == reasons.AccountLimit
	})
	now := c.Clock().Now()
	var orders []quota.Order
	holders := map[string]v1alpha1.Source{}
	for _, service := range services {
		if service.Status.Certificate != nil {
			orders, holders[service.Spec.FQDN] = append(orders, quota.Order{FQDN: service.Spec.FQDN, At: now}), service.Spec.Holder
		}
	}
	for _, proxy := range all[v1alpha1.DedicatedProxy](c, kinds.DedicatedProxy.Name) {
		if fqdn := proxy.Status.FQDN; proxy.Status.Certificate != nil {
			orders, holders[fqdn] = append(orders, quota.Order{FQDN: fqdn, At: now, OwnAccount: true}), proxy.Spec.Holder
		}
	}

	for _, usage := range quota.Count(nil, orders, now) {
		late := slices.SortedFunc(maps.Keys(usage.Late), func(a, b quota.Order) int { return usage.Late[a].Compare(usage.Late[b]) })
		if len(late) == 0 {
			continue
		}
		holder, longest := holders[late[0].FQDN], usage.Late[late[len(late)-1]].Sub(now)
		problems = append(problems, reported(c.key(holder.Kind, holder.Namespace, holder.Name), usage.Problem.Reason, fmt.Sprintf(
			"the input needs %d %s %s, and Let's Encrypt allows %d at once. If none exists yet, %d will wait, the last for up to %d hours. %s",
			usage.Waiting, usage.What, usage.Key, usage.Count, len(late), (longest+time.Hour-1)/time.Hour, usage.Advice)))
	}
	return problems
}

// withIgnored warns of the objects that ask for the tailnet only halfway, such as by their class but with no group. In a
// cluster nothing is said of them, since they may be another controller's, and that makes the slip hard to find.
func (c *cluster) withIgnored(problems []Problem, given manifests) []Problem {
	told := map[apiserver.Key]bool{}
	for _, problem := range problems {
		told[problem.key] = told[problem.key] || problem.Severity != Note
	}
	claims := c.resource(kinds.Exposure.Name)
	for _, kind := range kinds.WithRole(kinds.Annotated) {
		if kind.OfGatewayAPI() {
			continue
		}
		for _, object := range c.server.Find(c.resource(kind.Name).Any()) {
			silent := given.has(object.Key()) && !told[object.Key()] && len(c.server.Find(claims.OwnedBy(object.UID))) == 0
			if why := c.whyIgnored(object); silent && why != "" {
				problems = append(problems, about(object.Key(), Warning, reasons.Ignored, why))
			}
		}
	}
	return problems
}

func (c *cluster) whyIgnored(object *apiserver.Object) string {
	class := c.options.Settings.IngressClass
	switch grouped := metav1.HasAnnotation(object.ObjectMeta, names.AnnotationProxyGroup); {
	case grouped && names.Normalize(object.Annotations[names.AnnotationProxyGroup]) == "":
		return "the annotation " + names.AnnotationProxyGroup + " is empty; name a ProxyGroup in it"
	case grouped && object.Resource == apiserver.Services:
		return "it names a ProxyGroup but asks nothing of it; set loadBalancerClass: tailscale, " +
			names.AnnotationExpose + `: "true" or an egress target`
	case grouped:
		return "it names a ProxyGroup but is of another class; set spec.ingressClassName to " + class
	case object.Field("spec", "ingressClassName") == class, object.Field("spec", "loadBalancerClass") == "tailscale",
		names.Normalize(object.Annotations[names.AnnotationExpose]) == "true",
		cmp.Or(object.Annotations[names.AnnotationTailnetFQDN], object.Annotations[names.AnnotationTailnetIP]) != "":
		return "it names no ProxyGroup; name one in the annotation " + names.AnnotationProxyGroup + ", or set --ungrouped to dedicated or group"
	default:
		return ""
	}
}

// excuseVariants turns a clash between two overlays of one manifest into a note. The overlays are as a rule for different clusters.
func excuseVariants(problems []Problem, given manifests) []Problem {
	builtFrom := map[input.Source][]apiserver.Key{}
	for key, object := range given.byKey {
		builtFrom[object.Source] = append(builtFrom[object.Source], key)
	}
	for i := range problems {
		problem, object := &problems[i], given.byKey[problems[i].key]
		if problem.Severity != Note && slices.ContainsFunc(builtFrom[object.Source], func(other apiserver.Key) bool {
			return given.byKey[other].Build != object.Build && strings.Contains(problem.Message, other.String())
		}) {
			problem.Severity, problem.Reason = Note, reasons.NotChecked
			problem.Message += "; two overlays build both from one manifest, so pass one cluster's manifests at a time"
		}
	}
	return problems
}

// withoutUnsound removes the problems that say nothing sure about the tailnet: those that a made-up
// value may cause, and those of a folder's Services that neither ask for the tailnet nor are a backend.
func (c *cluster) withoutUnsound(problems []Problem, given manifests) []Problem {
	backends := map[apiserver.Key]bool{}
	for _, use := range c.backendUses() {
		backends[use.service] = true
	}
	return slices.DeleteFunc(problems, func(problem Problem) bool {
		object := given.byKey[problem.key]
		unrelated := problem.key.Resource == apiserver.Services && object.Found && !object.AsksForTailnet() && !backends[problem.key]
		return unrelated && problem.Severity != Note || object.variables.mayCause(problem)
	})
}
