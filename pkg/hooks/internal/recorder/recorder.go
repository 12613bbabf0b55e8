// Package recorder is the controller of Recorders. It has its keys, devices and
// clean-up from the shared core, and objects of its own, since tsrecorder is no proxy.
package recorder

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"
	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

// defaultTags are the stock operator's, which does not give recorders the proxies' tags.
var defaultTags = []string{"tag:k8s"}

type request = webhook.Request[tailscale.Recorder, proxyset.Children, proxyset.Related]

type controller struct {
	settings settings.Settings
	tailnets *tailnets.Directory
	runner   proxyset.Runner
	devices  *devices
	now      func() time.Time
}

// New returns the controller.
func New(settings settings.Settings, directory *tailnets.Directory, now func() time.Time, log zerolog.Logger) webhook.Controller {
	c := controller{settings: settings, tailnets: directory, runner: proxyset.NewRunner(settings.DriftInterval, now, log), devices: newDevices(settings.DriftInterval), now: now}
	return webhook.Hooks[tailscale.Recorder, proxyset.Children, proxyset.Related]{
		Name:      "recorder",
		Style:     webhook.Composite,
		Parent:    kinds.Recorder.GroupVersion.WithKind(kinds.Recorder.Name),
		Customize: c.customize,
		Sync:      c.sync,
		Finalize:  c.finalize,
	}
}

func (c controller) customize(recorder *tailscale.Recorder) []webhook.Rule {
	spec := c.specOf(recorder)
	account := webhook.Named(corev1.SchemeGroupVersion.WithResource("serviceaccounts"), spec.ServiceAccountName())
	// The key Secrets of the Recorder "a" have the names of the state Secrets of the group "a-auth".
	var keys []string
	for ordinal := range min(spec.Replicas, workload.MaxReplicas) {
		keys = append(keys, spec.ConfigSecretName(ordinal))
	}
	secrets := webhook.Named(corev1.SchemeGroupVersion.WithResource("secrets"), keys...)
	return append(proxyset.Rules(spec), account.In(spec.Namespace), secrets.In(spec.Namespace), c.tailnets.Rule(recorder.Spec.Tailnet))
}

func (c controller) specOf(recorder *tailscale.Recorder) proxyset.Spec {
	return proxyset.Spec{
		Set: workload.Set{
			Name: recorder.Name, Namespace: c.settings.Namespace, Replicas: recorder.Replicas(), Mode: workload.Recorder,
			Image:       defaultImage,
			PullSecrets: c.settings.ProxyImagePullSecrets,
			Account:     recorder.Spec.StatefulSet.Pod.ServiceAccount.Name,
			// The stock operator's, which an adopted StatefulSet selects by.
			Labels: map[string]string{
				"app.kubernetes.io/name":       "recorder",
				"app.kubernetes.io/instance":   names.LabelValue(recorder.Name),
				"app.kubernetes.io/managed-by": "tailscale-operator",
			},
		},
		Parent: proxyset.Parent{
			Subject: recorder, Noun: "Recorder", Description: "a Recorder",
			Creating: reasons.RecorderCreating, Invalid: reasons.RecorderInvalid, Deleting: reasons.RecorderDeleting,
		}.WithStatus(recorder.Status.SetStatus),
		Tags:      proxyset.TagsOr(recorder.Spec.Tags, defaultTags),
		Hostname:  func(ordinal int) string { return hostname(recorder, ordinal) },
		Silent:    true,
		KeepsPods: recorder.Spec.Storage.S3 == nil,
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

func (c controller) observe(request *request) (proxyset.Set, proxyset.Job) {
	return observe(c.specOf(request.Parent), request.Children, request.Related, c.now()), proxyset.Job{
		Tailnet: c.tailnets.Find(request.Parent.Spec.Tailnet, request.Related.Secrets),
		Summary: proxyset.Summary{
			Types:  []string{tailscale.ConditionRecorderReady, v1alpha1.ConditionReady},
			Reason: reasons.RecorderCreated,
			Events: request.Manages(conditions.Events),
		},
	}
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	recorder := request.Parent
	set, job := c.observe(request)
	if err := check(recorder.Spec, set); err != nil {
		job.Refusal = v1alpha1.Problemf(reasons.RecorderInvalid, "%v", err)
	}
	job.Refusal = cmp.Or(set.NotTakenOver(), job.Refusal)

	// A Recorder that is refused runs on as its last status describes it.
	status := recorder.Status
	job.Carry = func(set proxyset.Set, identities identity.Outcome) (proxyset.Plan, proxyset.Part) {
		var part proxyset.Part
		status.Devices, part = c.devices.describe(ctx, job.Tailnet.API, set, recorder.Status.Devices)
		pods, warnings := statefulSet(recorder.Spec, set, job.Tailnet.LoginServer)
		part.Warnings = slices.Concat(part.Warnings, warnings, ignored.InRecorder(recorder))
		return proxyset.Plan{Instead: append(secretsAndAccess(recorder.Spec, set, identities), pods)}, part
	}
	result := c.runner.Sync(ctx, set, job)
	status.SetStatus = result.Status()
	result.Response.Status = status
	return result.Response
}

func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	set, job := c.observe(request)
	result := c.runner.Finalize(ctx, set, job)
	result.Response.Status = tailscale.RecorderStatus{SetStatus: result.Status()}
	return result.Response
}
