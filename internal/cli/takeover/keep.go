package takeover

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

const (
	// stockAccount is the ServiceAccount, Role and RoleBinding of the stock chart's proxies.
	stockAccount = "proxies"
	// stockAuthRole is the ClusterRole and the binding that let the API server proxies impersonate.
	stockAuthRole = "tailscale-auth-proxy"

	annotationHelmPolicy = "helm.sh/resource-policy"
	annotationFluxPrune  = "kustomize.toolkit.fluxcd.io/prune"
	annotationArgoSync   = "argocd.argoproj.io/sync-options"
)

var (
	clusterRoles        = kube.Roles.GroupVersion().WithResource("clusterroles")
	clusterRoleBindings = kube.Roles.GroupVersion().WithResource("clusterrolebindings")
)

// readShared finds what the stock chart installs that must outlive it.
func (s *survey) readShared(ctx context.Context, client dynamic.Interface, options Options) error {
	if s.stock.Deployment == nil {
		return nil
	}
	type name struct {
		resource        schema.GroupVersionResource
		namespace, name string
	}
	wanted := []name{
		{kube.Namespaces, "", options.Namespace},
		{kube.ServiceAccounts, options.Namespace, workload.AuthProxyServiceAccount},
		{clusterRoles, "", stockAuthRole},
		{clusterRoleBindings, "", stockAuthRole},
	}
	for _, kind := range kinds.Where(func(kind *kinds.Kind) bool { return kind.GroupVersion.Group == settings.StockAPIGroup }) {
		wanted = append(wanted, name{kube.CRDs, "", kind.StockResource().GroupResource().String()})
	}
	if len(s.left) > 0 {
		for _, resource := range []schema.GroupVersionResource{kube.ServiceAccounts, kube.Roles, kube.RoleBindings} {
			wanted = append(wanted, name{resource, options.Namespace, stockAccount})
		}
	}
	for _, secret := range s.tailnetSecrets {
		wanted = append(wanted, name{kube.Secrets, options.Namespace, secret})
	}
	for _, want := range wanted {
		object, err := kube.Get[unstructured.Unstructured](ctx, client, want.resource, want.namespace, want.name)
		if err != nil {
			return err
		}
		// A Secret that no chart made is the user's own business.
		if object != nil && (want.resource != kube.Secrets || want.name == s.stock.Deployment.Name+"-oauth") {
			s.shared = append(s.shared, managedObject{object, want.resource})
		}
	}

	classes, err := kube.ListUnstructured(ctx, client, kube.IngressClasses, "", "")
	for i, class := range classes {
		if controller, _, _ := unstructured.NestedString(class.Object, "spec", "controller"); controller == names.IngressController {
			s.shared = append(s.shared, managedObject{&classes[i], kube.IngressClasses})
		}
	}
	return err
}

// keepShared tells Helm, Flux and Argo CD not to delete those objects.
func (s *survey) keepShared() []step {
	var steps []step
	for _, object := range s.shared {
		if missing := missingKeepAnnotations(object); len(missing) > 0 {
			steps = append(steps, step{
				description: fmt.Sprintf("annotate %s to be kept", object),
				change:      patchMetadata(object.resource, object, metadata{Annotations: missing}),
			})
		}
	}
	return append(steps, s.keepInRelease()...)
}

func missingKeepAnnotations(object metav1.Object) map[string]*string {
	present := object.GetAnnotations()
	options := strings.FieldsFunc(present[annotationArgoSync], func(r rune) bool { return r == ',' || r == ' ' })
	for _, option := range []string{"Prune=false", "Delete=false"} {
		if !slices.Contains(options, option) {
			options = append(options, option)
		}
	}
	missing := map[string]*string{}
	for key, value := range map[string]string{annotationHelmPolicy: "keep", annotationFluxPrune: "disabled", annotationArgoSync: strings.Join(options, ",")} {
		if present[key] != value {
			missing[key] = &value
		}
	}
	return missing
}

// awaitOwnAccounts ends the takeover only when no adopted proxy needs the stock
// chart's ServiceAccount, which goes with the chart.
func (s *survey) awaitOwnAccounts() []step {
	var steps []step
	for _, name := range s.onStockAccount {
		steps = append(steps, step{
			description: fmt.Sprintf("wait for the Pods of StatefulSet %s/%s to be replaced", s.namespace, name),
			blocker:     fmt.Sprintf("StatefulSet %s/%s still runs as ServiceAccount %s (see syncer status -A)", s.namespace, name, stockAccount),
		})
	}
	return steps
}

// readAccounts reads the Pods, and finds the StatefulSets, adopted or about to be, that run as the stock ServiceAccount.
func (s *survey) readAccounts(ctx context.Context, client dynamic.Interface, options Options) error {
	pods, err := kube.List[corev1.Pod](ctx, client, kube.Pods, options.Namespace, names.LabelManaged+"=true")
	if err != nil {
		return err
	}
	s.pods = pods
	hasStockPod := map[string]bool{}
	for _, pod := range pods {
		if set := metav1.GetControllerOfNoCopy(pod); set != nil && pod.Spec.ServiceAccountName == stockAccount {
			hasStockPod[set.Name] = true
		}
	}
	for _, object := range s.managed {
		// A group that is called so has an account of that name of its own.
		if object.resource != kube.StatefulSets || object.GetName() == stockAccount || s.isLeft(parentOf(object)) || parentOf(object).kind == nil {
			continue
		}
		set, err := kube.Decode[appsv1.StatefulSet](object.Unstructured)
		if err != nil {
			return err
		}
		if set.Spec.Template.Spec.ServiceAccountName == stockAccount || hasStockPod[set.Name] {
			s.onStockAccount = append(s.onStockAccount, set.Name)
		}
	}
	return nil
}

func (s *survey) isLeft(key parentKey) bool {
	return slices.ContainsFunc(s.left, func(l leftover) bool { return l.parentKey == key })
}
