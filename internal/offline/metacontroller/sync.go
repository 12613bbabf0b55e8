package metacontroller

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// errSuperseded ends a sync quietly: the parent has changed or gone, and that event brings another.
var errSuperseded = errors.New("the parent has changed")

// Sync is one parent's sync, whose request is fixed. Anything may happen
// between its steps, as it may while a real worker waits for a hook.
type Sync struct {
	m          *Metacontroller
	state      *parent
	controller *controller

	parent    *apiserver.Object
	observed  *objectSet
	operation webhook.Operation
	// body is nil if there is nothing to ask the hook.
	body, answer []byte
	err          error
}

func (s *Sync) String() string { return s.controller.route + " " + s.state.key.Path() }

func (s *Sync) prepare(ctx context.Context) (err error) {
	c := s.controller
	if s.parent = s.m.cache.Get(s.state.key); s.parent == nil || !c.concerns(s.parent) {
		return nil
	}
	if wanted := c.has(webhook.Finalize); wanted != s.parent.HasFinalizer(c.finalizer) && !s.parent.Terminating() {
		if err := s.setFinalizer(wanted); err != nil {
			return err
		}
	}
	if s.observed, err = s.observeChildren(); err != nil {
		return err
	}
	rules, err := s.m.rules(ctx, s.state, s.parent)
	if err != nil {
		return err
	}
	s.operation = webhook.Sync
	if c.has(webhook.Finalize) && (s.parent.Terminating() || !c.selects(s.parent)) {
		s.operation = webhook.Finalize
	}
	s.body = s.request(s.m.relatedObjects(rules))
	return nil
}

// Call sends the request. If it is called again, the earlier answer is lost.
func (s *Sync) Call(ctx context.Context) {
	if s.body != nil {
		s.answer, s.err = s.m.options.Call(ctx, s.controller.route, s.operation, s.body)
	}
}

// Finish acts on the answer. Without one the sync has failed, and is tried again.
func (s *Sync) Finish() {
	if s.err == nil && s.body != nil {
		s.err = s.act()
	}
	if errors.Is(s.err, errSuperseded) {
		s.err = nil
	}
	s.m.done(s.state, s.err)
}

// Fail ends the sync as a timeout would, whether or not the hook ran.
func (s *Sync) Fail() { s.m.done(s.state, context.DeadlineExceeded) }

func (s *Sync) act() error {
	answer, err := s.parseAnswer()
	if err != nil {
		return fmt.Errorf("%s hook: %w", s.operation, err)
	}
	if answer.ResyncAfterSeconds > 0 {
		s.m.enqueueAfter(s.state, time.Duration(answer.ResyncAfterSeconds*float64(time.Second)))
	}

	if s.controller.Kind == webhook.Decorator {
		// A decorator goes by the parent as it was, so it manages children once more after finalizing.
		if err := s.decorate(answer); err != nil {
			return err
		}
		return s.manageChildren(answer.desired)
	}
	if answer.Finalized {
		if err := s.setFinalizer(false); err != nil {
			return err
		}
	}
	managing := s.manageChildren(answer.desired)
	if err := s.replaceStatus(maps.Clone(answer.status)); err != nil {
		return err
	}
	return managing
}

// live reads the parent from the server.
func (s *Sync) live() *apiserver.Object {
	if object := s.m.options.Server.Get(s.state.key); object != nil && object.UID == s.parent.UID {
		return object
	}
	return nil
}

// setFinalizer edits the live parent, which the rest of the sync then works from.
func (s *Sync) setFinalizer(present bool) error {
	live := s.live()
	if live == nil {
		return errors.New("the parent is gone")
	}
	draft := live.Without(s.controller.finalizer)
	if present {
		draft.Finalizers = append(draft.Finalizers, s.controller.finalizer)
	}
	updated, err := s.m.options.Server.Update(draft)
	if err == nil {
		s.parent = updated
	}
	return err
}

// replaceStatus writes over whatever status a composite's parent has by now.
func (s *Sync) replaceStatus(status apiserver.Fields) (err error) {
	live := s.live()
	if live == nil {
		return errSuperseded
	}
	if status == nil {
		status = apiserver.Fields{}
	}
	status["observedGeneration"] = s.parent.Generation
	if apiserver.Equal(status, live.Body["status"]) {
		return nil
	}
	draft := live.Draft()
	draft.Body["status"] = status
	if live.Resource.HasStatus {
		_, err = s.m.options.Server.UpdateStatus(draft)
	} else {
		_, err = s.m.options.Server.Update(draft)
	}
	return err
}

// decorate writes to a decorator's parent, unless that has changed since it was read.
func (s *Sync) decorate(answer *response) error {
	draft, status := s.parent.Draft(), answer.status
	if answer.Finalized {
		draft = s.parent.Without(s.controller.finalizer)
	}
	labelled, annotated := edit(&draft.Labels, answer.Labels), edit(&draft.Annotations, answer.Annotations)
	newStatus := status != nil && !apiserver.Equal(status, s.parent.Body["status"])
	if !labelled && !annotated && !newStatus && len(draft.Finalizers) == len(s.parent.Finalizers) {
		return nil
	}
	if newStatus {
		draft.Body["status"] = status
	}
	if newStatus && draft.Resource.HasStatus {
		updated, err := s.m.options.Server.UpdateStatus(draft)
		if err != nil {
			return superseded(err)
		}
		draft.ResourceVersion = updated.ResourceVersion
	}
	_, err := s.m.options.Server.Update(draft)
	return superseded(err)
}

func superseded(err error) error {
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return errSuperseded
	}
	return err
}

// edit sets the entries of a map, removes those that are nil, and reports whether that changed it.
func edit(entries *map[string]string, edits map[string]*string) (changed bool) {
	if *entries == nil {
		*entries = map[string]string{}
	}
	for key, value := range edits {
		switch old, present := (*entries)[key]; {
		case value == nil && present:
			delete(*entries, key)
			changed = true
		case value != nil && (!present || old != *value):
			(*entries)[key], changed = *value, true
		}
	}
	return changed
}

// managesChildren is false while the garbage collector is at work on a parent's dependents.
func (s *Sync) managesChildren() bool {
	return !s.parent.Terminating() || s.parent.HasFinalizer(s.controller.finalizer) &&
		!s.parent.HasFinalizer(metav1.FinalizerDeleteDependents) && !s.parent.HasFinalizer(metav1.FinalizerOrphanDependents)
}
