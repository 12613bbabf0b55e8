// Package stockoperator recognizes the stock Tailscale operator, and what it
// leaves in a cluster.
package stockoperator

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/dynamic"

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
func Find(ctx context.Context, client dynamic.Interface) (Installation, error) {
	var found Installation
	deployments, err := kube.List[appsv1.Deployment](ctx, client, kube.Deployments, "", "")
	if err != nil {
		return found, err
	}
	for _, deployment := range deployments {
		if operatorContainer(&deployment.Spec.Template.Spec) == nil {
			continue
		}
		found.Deployment = deployment
		if replicas := deployment.Spec.Replicas; replicas == nil || *replicas > 0 {
			found.Running = append(found.Running, kube.Describe("Deployment", deployment))
		}
	}

	// Its manifest and its chart both give the Pod this label. The chart's nameOverride changes the value.
	app := "operator"
	if found.Deployment != nil {
		app = cmp.Or(found.Deployment.Spec.Template.Labels["app"], app)
	}
	pods, err := kube.List[corev1.Pod](ctx, client, kube.Pods, "", "app="+app)
	for _, pod := range pods {
		if operatorContainer(&pod.Spec) != nil && pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded {
			found.Running = append(found.Running, kube.Describe("Pod", pod))
		}
	}
	return found, err
}

// Setting returns the value that the Deployment gives a variable, or "".
func (i Installation) Setting(name string) string { return i.variable(name).Value }

// PullSecrets names those of the Deployment. Its chart gives the same ones to the proxies.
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
	return variable(operatorContainer(&i.Deployment.Spec.Template.Spec), name)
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

// operatorContainer goes by a variable too, as the image may be a mirror's.
func operatorContainer(pod *corev1.PodSpec) *corev1.Container {
	for i := range pod.Containers {
		container := &pod.Containers[i]
		if strings.Contains(container.Image, "tailscale/k8s-operator") || variable(container, "OPERATOR_INITIAL_TAGS").Value != "" {
			return container
		}
	}
	return nil
}

// variable returns the last of a name, as that is the one that counts.
func variable(container *corev1.Container, name string) corev1.EnvVar {
	for _, variable := range slices.Backward(container.Env) {
		if variable.Name == name {
			return variable
		}
	}
	return corev1.EnvVar{}
}
