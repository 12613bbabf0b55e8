// Package uninstall takes tailsyncer's names, devices and finalizers away, in
// whatever state the installation is. It needs neither Metacontroller nor the
// syncer: it removes the controllers, and calls the finalize hooks itself.
package uninstall

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

// Uninstall is one run. It can be interrupted and run again.
type Uninstall struct {
	Client dynamic.Interface
	// Settings are those that Hooks were made with.
	Settings settings.Settings
	Hooks    *hooks.Hooks
	Out      io.Writer
	// Pause gives the cluster a moment between rounds. Its error ends the run.
	Pause func(context.Context) error
}

// parent is an object that has the finalizer of one of our controllers.
type parent struct {
	*unstructured.Unstructured
	kind       *kinds.Kind
	controller kinds.Controller
	resource   dynamic.ResourceInterface
}

func (p parent) String() string { return kube.Describe(p.kind.Name, p) }

// stays is true of the user's Ingresses and Services, which only lose what we wrote on them.
func (p parent) stays() bool { return p.kind.Role == kinds.Annotated }

func (u *Uninstall) parents(ctx context.Context, view *view) ([]parent, error) {
	var parents []parent
	for _, kind := range kinds.All() {
		for _, controller := range kind.Controllers {
			if !controller.Finalizes {
				continue
			}
			resource := kind.Resource(u.Settings.APIGroup)
			objects, err := view.list(ctx, resource)
			if err != nil {
				return nil, err
			}
			for _, object := range objects {
				if slices.Contains(object.GetFinalizers(), controller.Finalizer()) {
					parents = append(parents, parent{object.DeepCopy(), kind, controller, u.Client.Resource(resource).Namespace(object.GetNamespace())})
				}
			}
		}
	}
	return parents, nil
}

// DryRun says what Run would do.
func (u *Uninstall) DryRun(ctx context.Context) error {
	parents, err := u.parents(ctx, newView(u.Client))
	for _, p := range parents {
		if p.stays() {
			fmt.Fprintf(u.Out, "would take %s off the tailnet\n", p)
		} else {
			fmt.Fprintf(u.Out, "would delete %s, and what it has in the tailnet\n", p)
		}
	}
	return err
}

// Run goes on until no object has a finalizer of ours, and then deletes our records.
func (u *Uninstall) Run(ctx context.Context) error {
	if err := u.deleteControllers(ctx); err != nil {
		return err
	}
	var waiting []string
	// The pause comes first, so that a sync that Metacontroller had begun can end.
	for err := u.Pause(ctx); ; err = u.Pause(ctx) {
		if err != nil {
			return fmt.Errorf("%w; run it again to go on. It was waiting for:\n%s", err, strings.Join(waiting, "\n"))
		}
		next, done, err := u.round(ctx)
		switch {
		case ctx.Err() != nil: // What the last whole round waited for says more.
		case err != nil:
			return err
		case done:
			return u.deleteRecords(ctx)
		default:
			waiting = next
		}
	}
}

// round takes each parent one step. Their order does not matter: a hook waits for what must go first.
func (u *Uninstall) round(ctx context.Context) (waiting []string, done bool, err error) {
	// No binder is left to drop these, and an egress Service waits for its route.
	if err := errors.Join(u.deleteBinder(ctx), u.deleteAll(ctx, v1alpha1.EgressRoutes)); err != nil {
		return nil, false, err
	}
	view := newView(u.Client)
	parents, err := u.parents(ctx, view)
	if err != nil {
		return nil, false, err
	}
	for _, p := range parents {
		switch reason, err := u.step(ctx, view, p); {
		case apierrors.IsConflict(err), apierrors.IsNotFound(err):
			waiting = append(waiting, fmt.Sprintf("%s: it keeps changing", p))
		case err != nil:
			return nil, false, fmt.Errorf("%s: %w", p, err)
		case reason != "":
			waiting = append(waiting, fmt.Sprintf("%s: %s", p, reason))
		default:
			fmt.Fprintln(u.Out, p, "is released")
		}
	}
	return waiting, len(parents) == 0, nil
}

func (u *Uninstall) deleteControllers(ctx context.Context) (err error) {
	resources := map[kinds.Style]schema.GroupVersionResource{kinds.Composite: kube.CompositeControllers, kinds.Decorator: kube.DecoratorControllers}
	for _, kind := range kinds.All() {
		for _, controller := range kind.Controllers {
			err = errors.Join(err, remove(ctx, u.Client.Resource(resources[controller.Style]), controller.Name()))
		}
	}
	return err
}

// deleteAll is for our own kinds, which no user's role can write.
func (u *Uninstall) deleteAll(ctx context.Context, resource schema.GroupVersionResource) error {
	objects, err := kube.ListUnstructured(ctx, u.Client, resource, "", "")
	for _, object := range objects {
		err = errors.Join(err, remove(ctx, u.Client.Resource(resource).Namespace(object.GetNamespace()), object.GetName()))
	}
	return err
}

func remove(ctx context.Context, resource dynamic.ResourceInterface, name string) error {
	return ignoreNotFound(resource.Delete(ctx, name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}))
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
