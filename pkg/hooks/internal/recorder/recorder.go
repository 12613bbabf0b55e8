// Package recorder is the controller of Recorders. It has its keys, devices and clean-up
// from package proxyset, and objects of its own, since tsrecorder is no proxy.
package recorder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

var kind = proxyset.Kind{
	Noun: "Recorder", Description: "a Recorder", Condition: tailscale.ConditionRecorderReady,
	Ready: reasons.RecorderCreated, Creating: reasons.RecorderCreating, Invalid: reasons.RecorderInvalid, Deleting: reasons.RecorderDeleting,
}

type request = webhook.Request[tailscale.Recorder, proxyset.Children, proxyset.Related]

type controller struct{ proxyset.Runner }

// New returns the controller.
func New(settings settings.Settings, directory *tailnets.Directory, now func() time.Time, log zerolog.Logger) webhook.Controller {
	c := controller{proxyset.NewRunner(settings, directory, now, log)}
	return proxyset.Controller(kinds.Recorder, settings.APIGroup, c.customize, c.sync, c.finalize)
}

func (c controller) customize(recorder *tailscale.Recorder) []webhook.Rule {
	spec, core := c.specOf(recorder), corev1.SchemeGroupVersion
	return c.Rules(spec,
		webhook.Named(core.WithResource("serviceaccounts"), spec.ServiceAccountName()).In(spec.Namespace),
		// The key Secrets of the Recorder "a" have the names of the state Secrets of the group "a-auth".
		spec.EachReplica(core.WithResource("secrets"), spec.ConfigSecretName))
}

func (c controller) specOf(recorder *tailscale.Recorder) proxyset.Spec {
	return proxyset.Spec{
		Shape: workload.Shape{
			Name: recorder.Name, Namespace: c.Settings.Namespace, Replicas: recorder.Replicas(), Mode: workload.Recorder,
			Image:       defaultImage,
			PullSecrets: c.Settings.ProxyImagePullSecrets,
			Account:     recorder.Spec.StatefulSet.Pod.ServiceAccount.Name,
			// The stock operator's, which an adopted StatefulSet selects by.
			Labels: map[string]string{
				"app.kubernetes.io/name":       "recorder",
				"app.kubernetes.io/instance":   names.LabelValue(recorder.Name),
				"app.kubernetes.io/managed-by": "tailscale-operator",
			},
		},
		Kind: kind, Parent: recorder, Status: recorder.Status.SetStatus, TailnetName: recorder.Spec.Tailnet,
		Tags:        proxyset.TagsOr(recorder.DeviceTags(), nil),
		Hostname:    func(ordinal int) string { return hostname(recorder, ordinal) },
		ListsDevice: func(device tailnet.Device) bool { return lists(recorder.Status.Devices, device) },
		LocalData:   recorder.Spec.Storage.S3 == nil,
	}
}

// hostname follows the user's variables, as a device is deleted only if it has the expected name.
func hostname(recorder *tailscale.Recorder, ordinal int) string {
	pod, pattern := replica.Name(recorder.Name, ordinal), podName
	for _, variable := range recorder.Spec.StatefulSet.Pod.Container.Env {
		if variable.Name == hostnameVariable {
			pattern = variable.Value
		}
	}
	return strings.ReplaceAll(pattern, podName, pod)
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	recorder, observed := request.Parent, c.observe(request)
	set, refusal := c.Prepare(ctx, observed, observed.Refusal(check(recorder.Spec, observed)))
	if refusal != nil {
		return observed.Refuse(refusal).With(new(recorder.Status)) // It runs on as its last status describes it.
	}
	pods, warnings := statefulSet(recorder.Spec, set)
	return c.Run(set, proxyset.Plan{
		Part:    proxyset.Part{Warnings: append(warnings, ignored.InRecorder(recorder)...)},
		Instead: append(secretsAndAccess(recorder.Spec, set), pods),
	}).With(&tailscale.RecorderStatus{Devices: devicesOf(set, recorder.Status.Devices)})
}

func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	return c.Finalize(ctx, c.observe(request), proxyset.Part{}).With(&tailscale.RecorderStatus{})
}

// check says why a Recorder cannot be built.
func check(spec tailscale.RecorderSpec, set proxyset.Set) error {
	switch {
	case spec.Storage.S3 == nil && !spec.EnableUI:
		return errors.New("nobody could see the recordings; set spec.enableUI, spec.storage.s3 or both")
	case spec.Storage.S3 == nil && set.Replicas > 1:
		return errors.New("each replica would have recordings of its own; set spec.storage.s3, or spec.replicas to 1")
	case set.Account == workload.AuthProxyServiceAccount, set.Account != set.Name && set.Foreign("ServiceAccount", set.Account) != nil:
		return fmt.Errorf("spec.statefulSet.pod.serviceAccount.name: ServiceAccount %s/%s is not this Recorder's; choose another name",
			set.Namespace, set.Account)
	default:
		return cmp.Or(set.Check(), checkMetadata(spec.StatefulSet))
	}
}

func checkMetadata(spec tailscale.RecorderStatefulSet) error {
	path := field.NewPath("spec", "statefulSet")
	return workload.FirstError(slices.Concat(
		workload.CheckMetadata(spec.Labels, spec.Annotations, path),
		workload.CheckMetadata(spec.Pod.Labels, spec.Pod.Annotations, path.Child("pod")),
		workload.CheckMetadata(nil, spec.Pod.ServiceAccount.Annotations, path.Child("pod", "serviceAccount")),
	))
}
