package render

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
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
}

func (c *cluster) note(severity Severity, source *input.Source, object, reason, message string) {
	c.problems = append(c.problems, Problem{severity, source, object, reason, message})
}

func (c *cluster) noteAbout(key apiserver.Key, severity Severity, reason, message string) {
	var source *input.Source
	if found, given := c.sources[key]; given {
		source = &found
	}
	c.note(severity, source, key.String(), reason, message)
}

func (c *cluster) noteReason(key apiserver.Key, reason, message string) {
	severity := Warning
	if reasons.Of(reason).Severity == reasons.Error {
		severity = Error
	}
	c.noteAbout(key, severity, reason, message)
}

// findProblems collects what a user would find with kubectl describe, in the input's order.
func (c *cluster) findProblems(services []*v1alpha1.VIPService) error {
	for _, kind := range kinds.WithRole(kinds.Annotated) {
		for _, object := range c.server.Find(c.resource(kind.Name).Any()) {
			c.readStatusAnnotation(object)
		}
	}
	for _, service := range services {
		c.readVIPService(service)
	}
	for _, failure := range c.Failures() {
		c.noteAbout(failure.Parent, Error, reasons.SyncError, failure.Err.Error())
	}
	if err := c.Sim().Crashes(); err != nil {
		c.note(Error, nil, "Namespace "+c.options.Settings.Namespace, reasons.ProxyCrash, err.Error())
	}
	for _, kind := range kinds.Summarized(c.options.Settings.APIGroup) {
		if err := c.readSummaries(kind); err != nil {
			return err
		}
	}
	if err := c.readEvents(); err != nil {
		return err
	}
	if err := c.countCertificates(services); err != nil {
		return err
	}
	c.findIgnored()
	c.excuseVariants()
	if err := c.dropUnsound(); err != nil {
		return err
	}

	slices.SortStableFunc(c.problems, func(a, b Problem) int {
		first, second := cmp.Or(a.Source, &input.Source{}), cmp.Or(b.Source, &input.Source{})
		return cmp.Or(cmp.Compare(first.File, second.File), cmp.Compare(first.Line, second.Line))
	})
	return nil
}

func (c *cluster) readStatusAnnotation(object *apiserver.Object) {
	for line := range strings.Lines(object.Annotations[names.AnnotationStatus]) {
		reason, message, _ := strings.Cut(strings.TrimSpace(line), ": ")
		c.noteReason(object.Key(), reason, message)
	}
}

// readVIPService adds what a name's holder was not told. It also makes an error
// of a warning that keeps the whole claim from being served.
func (c *cluster) readVIPService(service *v1alpha1.VIPService) {
	holder, ready := service.Spec.Holder, meta.FindStatusCondition(service.Status.Conditions, v1alpha1.ConditionReady)
	if !hasRole(holder.Kind, kinds.Annotated) || ready == nil || ready.Status == metav1.ConditionTrue {
		return
	}
	key := c.resource(holder.Kind).Key(holder.Namespace, holder.Name)
	told := slices.IndexFunc(c.problems, func(p Problem) bool { return p.Object == key.String() && p.Reason == ready.Reason })
	switch {
	case told < 0:
		c.noteReason(key, ready.Reason, ready.Message)
	case ready.Reason == reasons.ProtocolNotForwarded:
		c.problems[told].Severity = Error
	}
}

func (c *cluster) readSummaries(kind *kinds.Kind) error {
	objects, err := all[kinds.Object](c, kind.Name)
	for _, object := range objects {
		key := c.resource(kind.Name).Key(object.Namespace, object.Name)
		switch condition := kind.SummaryOf(object); {
		case condition == nil:
		case condition.Status != metav1.ConditionTrue:
			// The cluster is at rest, so even a step of progress will never end.
			c.noteAbout(key, Error, condition.Reason, condition.Message)
		case reasons.Of(condition.Reason).Severity == reasons.Warning:
			c.noteAbout(key, Warning, condition.Reason, condition.Message)
		}
	}
	return err
}

// readEvents adds the warnings about custom resources. A summary condition has one reason, and each problem has an Event.
func (c *cluster) readEvents() error {
	events, err := all[corev1.Event](c, "Event")
	// An Event's name is a hash.
	slices.SortFunc(events, func(a, b *corev1.Event) int {
		return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Message, b.Message))
	})
	for _, event := range events {
		about := event.InvolvedObject
		if event.Type != corev1.EventTypeWarning || !hasRole(about.Kind, kinds.Custom) {
			continue
		}
		key := c.resource(about.Kind).Key(about.Namespace, about.Name)
		// The summary of an object that is ready holds the messages of all its warnings.
		if !slices.ContainsFunc(c.problems, func(p Problem) bool {
			return p.Reason == event.Reason && p.Object == key.String() && strings.Contains(p.Message, event.Message)
		}) {
			c.noteReason(key, event.Reason, event.Message)
		}
	}
	return err
}
