package gitops_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/test/internal/gitops"
)

// The scenarios hold the checks against our own objects. These tests have the objects that no hook writes.

const (
	ingress = "apiVersion: networking.k8s.io/v1, kind: Ingress, "
	service = "apiVersion: v1, kind: Service, "

	named      = "metadata: {name: web}, "
	noAddress  = ", status: {loadBalancer: {}}"
	hasAddress = ", status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}"
)

func parse(t *testing.T, fields string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte("{"+fields+"}"), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

// By default Flux goes by kstatus, and Argo CD wants an address on an Ingress and on a LoadBalancer.
func TestObjectsOfOtherClassesAreJudgedAsByDefault(t *testing.T) {
	const condition = "spec: {type: ClusterIP}, status: {conditions: [{status: 'True', type: "
	const balancer = "spec: {type: LoadBalancer, loadBalancerClass: example.com/other, clusterIP: 10.96.0.9}"
	for fields, argoCD := range map[string]status.Status{
		ingress + named + "spec: {ingressClassName: nginx}" + noAddress:                            gitops.InProgress,
		ingress + named + "spec: {ingressClassName: nginx}" + hasAddress:                           gitops.Current,
		ingress + "metadata: {annotations: {a: b}, labels: {c: d}}, spec: {}" + noAddress:          gitops.InProgress,
		service + named + "spec: {type: ClusterIP, clusterIP: None}" + noAddress:                   gitops.Current,
		service + named + "spec: {type: ExternalName}" + noAddress:                                 gitops.Current,
		service + named + "spec: {type: LoadBalancer}" + noAddress:                                 gitops.InProgress,
		service + named + balancer + noAddress:                                                     gitops.InProgress,
		service + named + balancer + hasAddress:                                                    gitops.Current,
		service + named + condition + "Stalled}]}":                                                 gitops.Current,
		service + named + condition + "Reconciling}]}":                                             gitops.Current,
		service + "metadata: {annotations: {tailscale.com/expose: 'false'}}, spec: {}" + noAddress: gitops.Current,
	} {
		object := parse(t, fields)
		byDefault, _ := gitops.Kstatus(object)
		if got, err := gitops.Flux(object); got != byDefault || err != nil {
			t.Errorf("Flux finds {%s} %s, want %s: %v", fields, got, byDefault, err)
		}
		if got, _, err := gitops.ArgoCD(object); got != argoCD || err != nil {
			t.Errorf("Argo CD finds {%s} %s, want %s: %v", fields, got, argoCD, err)
		}
	}
}

func TestFluxPassesWhatAnotherGatewayControllerHasRefused(t *testing.T) {
	const head = "apiVersion: gateway.networking.k8s.io/v1, metadata: {generation: 2}, "
	const refused = "conditions: [{type: Accepted, status: 'False'}]"
	for _, fields := range []string{
		head + "kind: Gateway, spec: {gatewayClassName: other}, status: {" + refused + "}",
		head + "kind: HTTPRoute, status: {parents: [{controllerName: example.com/other, " + refused + "}]}",
		head + "kind: GRPCRoute, status: {parents: []}",
	} {
		if got, err := gitops.Flux(parse(t, fields)); got != gitops.Current {
			t.Errorf("Flux finds {%s} %s: %v", fields, got, err)
		}
	}
}

func TestArgoCDHasACheckForEachKindInEitherMode(t *testing.T) {
	for _, kind := range append(kinds.Summarized(settings.StockAPIGroup), kinds.Binder) {
		for _, group := range []string{settings.StockAPIGroup, settings.OwnAPIGroup} {
			object := parse(t, "metadata: {generation: 2}, status: {observedGeneration: 2, conditions: "+
				"[{type: Stalled, status: 'True', reason: Wrong, message: correct it}]}")
			object.SetGroupVersionKind(kind.Resource(group).GroupVersion().WithKind(kind.Name))
			if got, message, err := gitops.ArgoCD(object); got != gitops.Failed || !strings.Contains(message, "Wrong: correct it") {
				t.Errorf("a stalled %s is %s, %q: %v", object.GroupVersionKind(), got, message, err)
			}
		}
	}
}
