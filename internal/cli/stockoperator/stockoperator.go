// Package stockoperator recognizes the stock Tailscale operator, and what it
// leaves in a cluster.
package stockoperator

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// dnsRecordsFinalizer is on the Services from which the stock operator makes DNS records.
const dnsRecordsFinalizer = "tailscale.com/dns-records-reconciler"

// IsFinalizer reports whether a finalizer is one of the stock operator's.
func IsFinalizer(finalizer string) bool {
	finalizer = names.PlainFinalizer(finalizer)
	return finalizer == dnsRecordsFinalizer || finalizer == names.StockAccountsFinalizer ||
		slices.ContainsFunc(kinds.All(), func(kind *kinds.Kind) bool { return slices.Contains(kind.StockFinalizers, finalizer) })
}

// Installation is what there is of the stock operator itself.
type Installation struct {
	// Running names its Deployments that have replicas, and its Pods.
	Running []string
	// Deployment is nil if it has none.
	Deployment *appsv1.Deployment
}

// Find looks for the stock operator in every namespace.
func Find(r *kube.Reader) (found Installation) {
	// Its manifest and its chart both give the Pod the label "app". The chart's nameOverride changes the value.
	app := "operator"
	for _, deployment := range kube.All[appsv1.Deployment](r, kube.Deployments) {
		if operatorContainer(&deployment.Spec.Template.Spec) == nil {
			continue
		}
		found.Deployment, app = deployment, cmp.Or(deployment.Spec.Template.Labels["app"], "operator")
		if ptr.Deref(deployment.Spec.Replicas, 1) > 0 {
			found.Running = append(found.Running, kube.Describe("Deployment", deployment))
		}
	}
	for _, pod := range kube.Select[corev1.Pod](r, kube.Pods, "", "app="+app) {
		if operatorContainer(&pod.Spec) != nil && pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded {
			found.Running = append(found.Running, kube.Describe("Pod", pod))
		}
	}
	return found
}

// Setting returns the value that the Deployment gives a variable, or "".
func (i Installation) Setting(name string) string { return i.variable(name).Value }

// PullSecrets names the Deployment's image pull secrets. The stock chart gives the same ones to the proxies.
func (i Installation) PullSecrets() (secrets []string) {
	if i.Deployment != nil {
		for _, secret := range i.Deployment.Spec.Template.Spec.ImagePullSecrets {
			secrets = append(secrets, secret.Name)
		}
	}
	return secrets
}

func (i Installation) variable(name string) corev1.EnvVar {
	if i.Deployment == nil {
		return corev1.EnvVar{}
	}
	return lastVariable(operatorContainer(&i.Deployment.Spec.Template.Spec), name)
}

// APIServerProxy returns the mode in which the operator itself serves the Kubernetes
// API to the tailnet, and the variable that says so, or "" if it does not. A value
// that comes from a Secret or a ConfigMap counts as on.
func (i Installation) APIServerProxy() (mode tailscale.APIServerMode, variable string) {
	for _, name := range []string{"APISERVER_PROXY", "AUTH_PROXY"} {
		setting := i.variable(name)
		switch on, _ := strconv.ParseBool(setting.Value); {
		case setting.Value == string(tailscale.ModeNoAuth):
			return tailscale.ModeNoAuth, name
		case on || setting.ValueFrom != nil:
			return tailscale.ModeAuth, name
		}
	}
	return "", ""
}

// operatorContainer returns a Pod's container that runs the stock operator, or nil. It also looks for
// a variable that only the operator has, as a mirror may rename the image.
func operatorContainer(pod *corev1.PodSpec) *corev1.Container {
	for i := range pod.Containers {
		container := &pod.Containers[i]
		if strings.Contains(container.Image, "tailscale/k8s-operator") || lastVariable(container, "OPERATOR_INITIAL_TAGS").Value != "" {
			return container
		}
	}
	return nil
}

// lastVariable returns a container's last variable of a name, which overrides the earlier ones.
func lastVariable(container *corev1.Container, name string) corev1.EnvVar {
	for _, variable := range slices.Backward(container.Env) {
		if variable.Name == name {
			return variable
		}
	}
	return corev1.EnvVar{}
}

// Held is an object that has finalizers of the stock operator.
type Held struct {
	*metav1.PartialObjectMetadata
	Kind *kinds.Kind
	// Stock are those finalizers, and Others the rest.
	Stock, Others []string
}

func (h Held) String() string { return kube.Describe(h.Kind.Name, h) }

// Standalone reports whether the object is an Ingress or a Service for which the
// stock operator runs a proxy of its own. Egress through a group has the same finalizer.
func (h Held) Standalone() bool {
	return h.Kind.Role == kinds.Annotated && h.Annotations[names.AnnotationProxyGroup] == "" && slices.Contains(h.Stock, names.StockFinalizer)
}

// FindHeld returns the held objects of every kind that we serve, and of the other kinds that are given.
func FindHeld(r *kube.Reader, others ...*kinds.Kind) (found []Held) {
	for _, kind := range kinds.Where(func(kind *kinds.Kind) bool { return len(kind.StockFinalizers) > 0 || slices.Contains(others, kind) }) {
		for _, object := range kube.All[metav1.PartialObjectMetadata](r, kind.StockResource()) {
			if held := sortFinalizers(kind, object); len(held.Stock) > 0 {
				found = append(found, held)
			}
		}
	}
	return found
}

func sortFinalizers(kind *kinds.Kind, object *metav1.PartialObjectMetadata) Held {
	held := Held{PartialObjectMetadata: object, Kind: kind}
	for _, finalizer := range object.Finalizers {
		if finalizer == names.StockFinalizer || slices.Contains(kind.StockFinalizers, names.PlainFinalizer(finalizer)) {
			held.Stock = append(held.Stock, finalizer)
		} else {
			held.Others = append(held.Others, finalizer)
		}
	}
	return held
}
