// Package stockoperator recognizes the stock Tailscale operator, and what it
// leaves in a cluster.
package stockoperator

import (
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// dnsRecordsFinalizer is on the Services that the stock operator makes for egress.
const dnsRecordsFinalizer = "tailscale.com/dns-records-reconciler"

// IsFinalizer reports whether a finalizer is one of the stock operator's.
func IsFinalizer(finalizer string) bool {
	return finalizer == dnsRecordsFinalizer ||
		slices.ContainsFunc(kinds.All(), func(kind *kinds.Kind) bool { return slices.Contains(kind.StockFinalizers, finalizer) })
}

// Installation is what there is of the stock operator itself.
type Installation struct {
	// Running names its Deployments that have replicas, and its Pods.
	Running []string
	// StateSecret holds its own tailnet identity, if a Deployment names one.
	StateSecret string
}

// Find looks for the stock operator in every namespace.
func Find(ctx context.Context, client dynamic.Interface) (Installation, error) {
	var found Installation
	deployments, err := kube.List[appsv1.Deployment](ctx, client, kube.Deployments, "", "")
	if err != nil {
		return found, err
	}
	for _, deployment := range deployments {
		container := operatorContainer(&deployment.Spec.Template.Spec)
		if container == nil {
			continue
		}
		found.StateSecret = variable(container, "OPERATOR_SECRET")
		if replicas := deployment.Spec.Replicas; replicas == nil || *replicas > 0 {
			found.Running = append(found.Running, kube.Describe("Deployment", deployment))
		}
	}

	// Its manifest and its chart both give the Pod this label.
	pods, err := kube.List[corev1.Pod](ctx, client, kube.Pods, "", "app=operator")
	for _, pod := range pods {
		if operatorContainer(&pod.Spec) != nil && pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded {
			found.Running = append(found.Running, kube.Describe("Pod", pod))
		}
	}
	return found, err
}

// operatorContainer goes by a variable too, as the image may be a mirror's.
func operatorContainer(pod *corev1.PodSpec) *corev1.Container {
	for i := range pod.Containers {
		container := &pod.Containers[i]
		if strings.Contains(container.Image, "tailscale/k8s-operator") || variable(container, "OPERATOR_INITIAL_TAGS") != "" {
			return container
		}
	}
	return nil
}

func variable(container *corev1.Container, name string) string {
	for _, variable := range container.Env {
		if variable.Name == name {
			return variable.Value
		}
	}
	return ""
}
