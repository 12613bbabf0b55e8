package dnsconfig

import (
	"cmp"
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

// differences returns the wanted objects that are missing or out of date.
func differences(o observed, wanted []metav1.Object) (found []unapplied.Difference) {
	for _, object := range wanted {
		namespace, name := object.GetNamespace(), object.GetName()
		var version string
		var applied bool
		switch object := object.(type) {
		case *corev1.Service:
			applied = o.Children.Services.Get(namespace, name) != nil
		case *corev1.ServiceAccount:
			applied = o.Children.ServiceAccounts.Get(namespace, name) != nil
		case *corev1.ConfigMap:
			current := cmp.Or(o.Children.ConfigMaps.Get(namespace, name), &corev1.ConfigMap{})
			version, applied = current.ResourceVersion, equality.Semantic.DeepDerivative(object.Data, current.Data)
		case *appsv1.Deployment:
			// A policy may change the spec on purpose, as by mirroring the image.
			current := cmp.Or(o.Children.Deployments.Get(namespace, name), &appsv1.Deployment{})
			version, applied = current.ResourceVersion, equality.Semantic.DeepDerivative(object.Annotations, current.Annotations)
		}
		if !applied {
			found = append(found, unapplied.Difference{Kind: object.(conditions.Subject).GroupVersionKind().Kind, Name: namespace + "/" + name, Version: version})
		}
	}
	return found
}

// refusal tells of the first difference that has lasted, if any has.
func refusal(o observed, lasting []unapplied.Difference) *v1alpha1.Problem {
	if len(lasting) == 0 {
		return nil
	}
	problem := lasting[0].Problem()
	if address := o.service().Spec.ClusterIP; lasting[0].Kind == "Service" && address != "" {
		problem.Message += "; if " + address + " is taken or out of range, give another in spec.nameserver.service.clusterIP"
	}
	return problem
}

// specDigest changes with all that the DNSConfig asks of the Deployment.
func specDigest(spec *appsv1.DeploymentSpec) string {
	text, _ := json.Marshal(spec) // A Kubernetes type always marshals.
	return names.Digest(16, string(text))
}
