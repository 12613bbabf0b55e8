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

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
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

// parent is an object that has the finalizer of one of our controllers, or is a user's and has something else of ours.
type parent struct {
	*unstructured.Unstructured
	kind       *kinds.Kind
	controller kinds.Controller
	resource   schema.GroupVersionResource
}

func (p parent) String() string { return kube.Describe(p.kind.Name, p) }

// stays is true of the user's Ingresses, Services and Gateways, which only lose what we wrote on them.
func (p parent) stays() bool { return p.kind.Role == kinds.Annotated }

func (u *Uninstall) parents(cluster *view) (parents []parent) {
	for _, kind := range kinds.All() {
		resource := kind.Resource(u.Settings.APIGroup)
		for _, controller := range kind.Controllers {
			if !controller.Finalizes {
				continue
			}
			for _, object := range cluster.list(resource) {
				if slices.Contains(object.GetFinalizers(), controller.Finalizer()) || kind.Role == kinds.Annotated && hasTraces(object) {
					parents = append(parents, parent{object.DeepCopy(), kind, controller, resource})
				}
			}
		}
	}
	return parents
}

// DryRun says what Run would do.
func (u *Uninstall) DryRun(ctx context.Context) error {
	cluster := newView(ctx, u.Client)
	for _, p := range u.parents(cluster) {
		if p.stays() {
			fmt.Fprintf(u.Out, "would take %s off the tailnet\n", p)
		} else {
			fmt.Fprintf(u.Out, "would delete %s, and what it has in the tailnet\n", p)
		}
	}
	return cluster.Err()
}

// Run goes on until no object has a finalizer of ours, and then deletes our records.
func (u *Uninstall) Run(ctx context.Context) (err error) {
	controllers := slices.Clone(kinds.Retired)
	for _, kind := range kinds.All() {
		controllers = append(controllers, kind.Controllers...)
	}
	for _, controller := range controllers {
		err = errors.Join(err, u.remove(ctx, kube.Controllers(controller.Style), "", controller.Name()))
	}
	if err != nil {
		return err
	}
	// The pause before the first round lets a sync end that Metacontroller had begun.
	if err := kube.Repeat(ctx, u.Pause, func() ([]string, bool, error) { return u.round(ctx) }); err != nil {
		return err
	}
	return errors.Join(u.clearGatewayAPI(ctx), u.deleteRecords(ctx))
}

// round takes each parent one step. Their order does not matter: a hook waits for what must go first.
func (u *Uninstall) round(ctx context.Context) (waiting []string, done bool, err error) {
	if err := u.deleteBinder(ctx); err != nil {
		return nil, false, err
	}
	cluster := newView(ctx, u.Client)
	parents := u.parents(cluster)
	if cluster.Err() != nil {
		return nil, false, cluster.Err()
	}
	for _, p := range parents {
		switch reason, err := u.step(ctx, cluster, p); {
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

// deleteAll deletes every object of one of our own kinds, which no user's role can write.
func (u *Uninstall) deleteAll(ctx context.Context, resource schema.GroupVersionResource) error {
	objects, err := kube.List[unstructured.Unstructured](ctx, u.Client, resource, "", "")
	for _, object := range objects {
		err = errors.Join(err, u.remove(ctx, resource, object.GetNamespace(), object.GetName()))
	}
	return err
}

func (u *Uninstall) remove(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) error {
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	return ignoreNotFound(u.Client.Resource(resource).Namespace(namespace).Delete(ctx, name, options))
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
