package dnsconfig

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// taggedImage allows a port in the registry's name, and a digest after the tag.
var taggedImage = regexp.MustCompile(`^([^\s/]+/)*[^\s/:@]+:\w[\w.-]*(@\S+)?$`)

func checkSpec(spec *tailscale.Nameserver) *v1alpha1.Problem {
	if text := wantedAddress(spec); text != "" {
		if address, err := netip.ParseAddr(text); err != nil || address.Zone() != "" {
			return v1alpha1.Problemf(reasons.NameserverInvalid, "spec.nameserver.service.clusterIP: %.100q must be an IP address", text)
		}
	}
	if !taggedImage.MatchString(image(spec)) {
		return v1alpha1.Problemf(reasons.NameserverInvalid, "spec.nameserver.image: %.200q is no image; give repo without a tag, and the tag in tag", image(spec))
	}
	if faults := metavalidation.ValidateLabels(spec.Pod.NodeSelector, field.NewPath("spec", "nameserver", "pod", "nodeSelector")); len(faults) > 0 {
		// They come in the order of a map.
		first := slices.MinFunc(faults, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
		return v1alpha1.Problemf(reasons.NameserverInvalid, "%v", first)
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
		"spec.nameserver.service.clusterIP is ignored while the Service has %s; to change it, run: kubectl delete service -n %s %s", o.address(), o.namespace, names.Nameserver)}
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

func summary(address string, warnings []*v1alpha1.Problem) string {
	remarks := []string{"have the cluster's DNS forward ts.net to " + address}
	for _, warning := range warnings {
		remarks = append(remarks, warning.Message)
	}
	return strings.Join(remarks, "; ")
}
