package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

// check says why a Recorder cannot be built.
func check(spec tailscale.RecorderSpec, set proxyset.Set) error {
	switch {
	case spec.Storage.S3 == nil && !spec.EnableUI:
		return errors.New("nobody could see the recordings; set spec.enableUI, spec.storage.s3 or both")
	case spec.Storage.S3 == nil && set.Replicas > 1:
		return errors.New("each replica would have recordings of its own; set spec.storage.s3, or spec.replicas to 1")
	case set.Account == workload.AuthProxyServiceAccount, set.Account != set.Name && set.Foreign("ServiceAccount", set.Account) != nil:
		return fmt.Errorf("spec.statefulSet.pod.serviceAccount.name: ServiceAccount %s/%s is not this Recorder's; choose another name", set.Namespace, set.Account)
	default:
		return cmp.Or(set.Check(), checkMetadata(spec.StatefulSet))
	}
}

// checkMetadata gives the first error in a fixed order, so that the status stays the same.
func checkMetadata(spec tailscale.RecorderStatefulSet) error {
	path := field.NewPath("spec", "statefulSet")
	problems := slices.Concat(
		metavalidation.ValidateLabels(spec.Labels, path.Child("labels")),
		apivalidation.ValidateAnnotations(spec.Annotations, path.Child("annotations")),
		metavalidation.ValidateLabels(spec.Pod.Labels, path.Child("pod", "labels")),
		apivalidation.ValidateAnnotations(spec.Pod.Annotations, path.Child("pod", "annotations")),
		apivalidation.ValidateAnnotations(spec.Pod.ServiceAccount.Annotations, path.Child("pod", "serviceAccount", "annotations")),
	)
	if len(problems) == 0 {
		return nil
	}
	return slices.MinFunc(problems, func(a, b *field.Error) int { return cmp.Compare(a.Error(), b.Error()) })
}
