package dnsconfig

import (
	"net/netip"
	"slices"

	"github.com/distribution/reference"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

// isTaggedImage allows a port in the registry's name, and a digest after the tag.
func isTaggedImage(image string) bool {
	named, _ := reference.ParseNormalizedNamed(image) // It is nil if the text does not parse.
	_, tagged := named.(reference.Tagged)
	return tagged
}

func checkSpec(spec *tailscale.Nameserver) *v1alpha1.Problem {
	if text := wantedAddress(spec); text != "" {
		if address, err := netip.ParseAddr(text); err != nil || address.Zone() != "" {
			return v1alpha1.Problemf(reasons.NameserverInvalid, "spec.nameserver.service.clusterIP: %.100q must be an IP address", text)
		}
	}
	if !isTaggedImage(image(spec)) {
		return v1alpha1.Problemf(reasons.NameserverInvalid,
			"spec.nameserver.image: %.200q is no image; give repo without a tag, and the tag in tag", image(spec))
	}
	path := field.NewPath("spec", "nameserver", "pod", "nodeSelector")
	if err := workload.FirstError(metavalidation.ValidateLabels(spec.Pod.NodeSelector, path)); err != nil {
		return v1alpha1.Problemf(reasons.NameserverInvalid, "%v", err)
	}
	return nil
}

// checkAddress warns of a clusterIP that was set after the Service was made.
func checkAddress(o observed) []*v1alpha1.Problem {
	wanted, _ := netip.ParseAddr(wantedAddress(&o.Parent.Spec.Nameserver))
	if !wanted.IsValid() || o.Related.Services.Get(o.namespace, names.Nameserver) == nil || o.address() == wanted.String() {
		return nil
	}
	return []*v1alpha1.Problem{v1alpha1.Problemf(reasons.FieldIgnored,
		"spec.nameserver.service.clusterIP is ignored while the Service has %s; to change it, run: kubectl delete service -n %s %s",
		o.address(), o.namespace, names.Nameserver)}
}

// whyNotReady says what keeps the nameserver from answering, or from being rolled out.
func whyNotReady(o observed) *v1alpha1.Problem {
	deployment := o.Children.Deployments.Get(o.namespace, names.Nameserver)
	if replicas := o.Parent.Spec.Nameserver.Replicas; replicas != nil && *replicas == 0 {
		return v1alpha1.Problemf(reasons.NameserverFailed, "spec.nameserver.replicas is 0, so no name resolves; raise it")
	}
	if deployment == nil || o.Children.Services.Get(o.namespace, names.Nameserver) == nil {
		return v1alpha1.Problemf(reasons.NameserverCreating, "waiting for the Deployment and the Service to be made")
	}
	for _, condition := range deployment.Status.Conditions {
		if (condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue) ||
			(condition.Type == appsv1.DeploymentProgressing && condition.Status == corev1.ConditionFalse) {
			return v1alpha1.Problemf(reasons.NameserverFailed, "Deployment %s/%s: %s", o.namespace, deployment.Name, condition.Message)
		}
	}
	if deployment.Status.ReadyReplicas == 0 {
		return v1alpha1.Problemf(reasons.NameserverCreating, "no Pod of Deployment %s/%s is ready", o.namespace, deployment.Name)
	}
	return nil
}

// rollingOut tells of a Deployment that is not yet as it is asked to be, or returns nil.
func rollingOut(o observed, differences []unapplied.Difference) *v1alpha1.Problem {
	deployment := o.Children.Deployments.Get(o.namespace, names.Nameserver)
	if deployment == nil {
		return nil
	}
	status, wanted := &deployment.Status, ptr.Deref(deployment.Spec.Replicas, 1)
	unwritten := slices.ContainsFunc(differences, func(d unapplied.Difference) bool { return d.Kind == "Deployment" })
	if !unwritten && status.ObservedGeneration >= deployment.Generation && status.Replicas == wanted && status.ReadyReplicas == wanted {
		return nil
	}
	return v1alpha1.Problemf(reasons.RollingOut, "Deployment %s/%s is not rolled out yet", o.namespace, deployment.Name)
}

// applied reports whether an observed child has what was last asked of it. The Service and the ServiceAccount only have to exist.
func applied(wanted, observed metav1.Object) bool {
	if records, ok := wanted.(*corev1.ConfigMap); ok {
		return equality.Semantic.DeepDerivative(records.Data, observed.(*corev1.ConfigMap).Data)
	}
	// The Deployment goes by its digest, since a policy may change its spec on purpose, as by mirroring the image.
	return equality.Semantic.DeepDerivative(wanted.GetAnnotations(), observed.GetAnnotations())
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
