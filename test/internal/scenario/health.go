package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	table "github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/test/internal/gitops"
)

var healthCommands = map[string]command{
	"expect health": {"VERDICT REF...", expecting((*run).checkHealth)},
	"stays health":  {"VERDICT REF...", staying((*run).checkHealth)},
	"never":         {"VERDICT [REF]", (*run).never},
}

// health returns the verdict on which the GitOps tools agree.
// Argo CD has no check for the kinds that only the hooks write, and has its own for Gateway API.
func health(item *unstructured.Unstructured) (status.Status, error) {
	flux, err := gitops.Flux(item)
	if err != nil || table.Find(item.GetKind()).Role == table.Record || item.GroupVersionKind().Group == gatewayapi.Group {
		return flux, err
	}
	argoCD, _, err := gitops.ArgoCD(item)
	if err == nil && argoCD != flux {
		err = fmt.Errorf("%s is %s to Flux, and %s to Argo CD", identify(*item), flux, argoCD)
	}
	return flux, err
}

func (r *run) checkHealth(s *step) error {
	var errs []error
	for _, arg := range s.args[1:] {
		errs = append(errs, r.each(arg, nil, func(target ref) error {
			item, err := r.get(target)
			if err != nil {
				return err
			}
			verdict, err := health(item)
			if err == nil && string(verdict) != s.args[0] {
				err = fmt.Errorf("%s is %s", target, verdict)
			}
			return err
		}))
	}
	return errors.Join(errs...)
}

// never has every later write checked, until the next such step: none may give the object, or any of ours, a verdict.
func (r *run) never(s *step) (err error) {
	backend, isOffline := r.Backend.(*offline)
	if !isOffline {
		return mistakef("only offline is every write seen")
	}
	backend.audit.forbidden, backend.audit.target = status.Status(s.args[0]), ref{}
	if len(s.args) > 1 {
		backend.audit.target, err = parseRef(s.args[1], nil)
	}
	return err
}

// audit looks at each version of an object that tells users how it stands, however briefly that version is stored.
type audit struct {
	// forbidden is a verdict that the target may not have. With no target, no object may.
	forbidden status.Status
	target    ref
	err       error
}

func (a *audit) observe(change apiserver.Change) {
	if change.New == nil || a.err != nil {
		return
	}
	kind := table.Find(change.New.Resource.Kind)
	if kind == nil || kind.Summary == "" && kind.Role != table.Annotated && kind.Role != table.Routing && kind != table.Binder {
		return
	}
	item := change.New.View()
	a.err = checkTenantMessages(item)
	// Flux gives no verdict on a route that has no status.
	targeted := a.target == ref{} || a.target == mustKind(kind.Name).ref(item.GetNamespace(), item.GetName())
	if a.forbidden != "" && targeted && (kind.Role != table.Routing || item.Object["status"] != nil) {
		if verdict, err := gitops.Flux(item); verdict == a.forbidden || err != nil {
			a.err = cmp.Or(err, fmt.Errorf("it was %s: %s", verdict, strings.Join(problems(item), "; ")))
		}
	}
	if a.err != nil {
		a.err = fmt.Errorf("%s: %w", identify(*item), a.err)
	}
}

// audited returns the first fault that the audit has found, on a back end that has one.
func (r *run) audited() error {
	if backend, isOffline := r.Backend.(*offline); isOffline {
		return backend.audit.err
	}
	return nil
}

// checkKstatus holds a custom resource that is at rest to the conventions of kstatus.
func checkKstatus(item *unstructured.Unstructured) error {
	if table.Find(item.GetKind()).Role == table.Annotated {
		return nil
	}
	list := conditions(item)
	ready, stalled := meta.IsStatusConditionTrue(list, v1alpha1.ConditionReady), meta.IsStatusConditionTrue(list, "Stalled")
	reconciling := meta.IsStatusConditionTrue(list, "Reconciling")
	switch observed := field(item.Object, "status", "observedGeneration"); {
	case observed != item.GetGeneration():
		return fmt.Errorf("its status describes generation %v, not %d", observed, item.GetGeneration())
	case stalled && reconciling:
		return errors.New("it is both Stalled and Reconciling")
	case !ready && !stalled && !reconciling:
		return errors.New("it is not Ready, Stalled or Reconciling")
	case ready && reconciling:
		return errors.New("it is Ready and at rest, and still Reconciling")
	}
	_, err := health(item)
	return err
}
