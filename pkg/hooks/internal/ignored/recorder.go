package ignored

import (
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

const onRecorder place = "a Recorder"

var recorderFields = fields[*tailscale.RecorderSpec]{
	honoured: slices.Concat(
		[]string{"enableUI", "replicas", "tags", "tailnet", "statefulSet.labels", "statefulSet.annotations"},
		under([]string{"storage.s3"}, "endpoint", "bucket", "credentials.secret.name"),
		under([]string{"statefulSet.pod"}, "labels", "annotations", "serviceAccount.name", "serviceAccount.annotations",
			"affinity.*", "securityContext.*", "imagePullSecrets.*", "nodeSelector", "tolerations.*"),
		under([]string{"statefulSet.pod.container"}, "env.value", "image", "imagePullPolicy", "resources.*", "securityContext.*"),
	),
	warned: []warning[*tailscale.RecorderSpec]{{
		"statefulSet.pod.container.env.name",
		func(spec *tailscale.RecorderSpec) bool {
			return slices.ContainsFunc(spec.StatefulSet.Pod.Container.Env, func(variable tailscale.Env) bool {
				return variable.Name == "TSRECORDER_DST" || variable.Name == "TSRECORDER_BUCKET" && spec.Storage.S3 != nil
			})
		},
		"is ignored for TSRECORDER_DST and TSRECORDER_BUCKET; set spec.storage.s3 in their place",
	}},
}

// InRecorder returns the warnings for a Recorder.
func InRecorder(recorder *tailscale.Recorder) []*v1alpha1.Problem {
	return slices.Concat(inMetadata(&recorder.ObjectMeta, onRecorder), recorderFields.check(&recorder.Spec))
}
