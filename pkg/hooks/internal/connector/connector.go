// Package connector is the controller of Connectors: subnet routers, exit nodes
// and app connectors, on the shared core.
package connector

import (
	"cmp"
	"context"
	"time"

	"github.com/rs/zerolog"
	corev1 "k8s.io/api/core/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

type request = webhook.Request[tailscale.Connector, proxyset.Children, proxyset.Related]

type controller struct {
	settings  settings.Settings
	tailnets  *tailnets.Directory
	runner    proxyset.Runner
	approvals *approvals
	now       func() time.Time
}

// New returns the controller.
func New(settings settings.Settings, directory *tailnets.Directory, now func() time.Time, log zerolog.Logger) webhook.Controller {
	c := controller{settings: settings, tailnets: directory, runner: proxyset.NewRunner(settings.DriftInterval, now, log), approvals: newApprovals(settings.DriftInterval), now: now}
	return webhook.Hooks[tailscale.Connector, proxyset.Children, proxyset.Related]{
		Name:      "connector",
		Style:     webhook.Composite,
		Parent:    kinds.Connector.GroupVersion.WithKind(kinds.Connector.Name),
		Customize: c.customize,
		Sync:      c.sync,
		Finalize:  c.finalize,
	}
}

func (c controller) customize(connector *tailscale.Connector) []webhook.Rule {
	spec := c.specOf(connector)
	rules := append(proxyset.StandaloneRules(spec), c.tailnets.Rule(connector.Spec.Tailnet))
	if class := connector.Spec.ProxyClass; class != "" {
		rules = append(rules, proxyset.ClassRule(c.settings.APIGroup, class), spec.NodePortRule(),
			webhook.Named(proxyset.Services, spec.NodePortNames()...).In(spec.Namespace))
	}
	return rules
}

func (c controller) specOf(connector *tailscale.Connector) proxyset.Spec {
	set := workload.Standalone(c.settings.Namespace, workload.Source{Type: kinds.Connector.ParentType, Name: connector.Name})
	set.Replicas, set.MetricsType = connector.Replicas(), kinds.Connector.ParentType
	set.Mode, set.Image, set.FirewallMode = workload.Kernel, c.settings.ProxyImage, c.settings.FirewallMode
	set.PullSecrets = c.settings.ProxyImagePullSecrets
	set.NodePortStem = connector.Name // As the stock operator has it, so that an adopted Service keeps its port.
	set.Env = []corev1.EnvVar{{Name: "TS_INTERNAL_APP", Value: kubetypes.AppConnector}}
	return proxyset.Spec{
		Set: set,
		Parent: proxyset.Parent{
			Subject: connector, Noun: "Connector", Description: "a Connector",
			Creating: reasons.ConnectorCreating, Invalid: reasons.ConnectorInvalid, Deleting: reasons.ConnectorDeleting,
			NoEndpoints: reasons.ConnectorCreationFailed,
		}.WithStatus(connector.Status.SetStatus),
		Tags:     proxyset.TagsOr(connector.Spec.Tags, c.settings.DefaultTags),
		Hostname: connector.DeviceHostname,
	}
}

func (c controller) observe(request *request) (proxyset.Set, proxyset.Job) {
	set := proxyset.ObserveStandalone(c.specOf(request.Parent), request.Children, request.Related, c.now())
	return set, proxyset.Job{
		Tailnet:         c.tailnets.Find(request.Parent.Spec.Tailnet, request.Related.Secrets),
		Class:           request.Parent.Spec.ProxyClass,
		ServiceMonitors: request.Manages(workload.ServiceMonitors),
		Summary: proxyset.Summary{
			Types:  []string{tailscale.ConditionConnectorReady, v1alpha1.ConditionReady},
			Reason: reasons.ConnectorCreated,
			Events: request.Manages(conditions.Events),
		},
	}
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	connector := request.Parent
	set, job := c.observe(request)
	offer, err := offerOf(connector.Spec)
	if err = cmp.Or(err, set.Check(), set.CheckHostnames()); err != nil {
		job.Refusal = v1alpha1.Problemf(reasons.ConnectorInvalid, "%v", err)
	}
	job.Refusal = cmp.Or(set.NotTakenOver(), job.Refusal)

	// A Connector that is refused runs on as its last status describes it.
	status := connector.Status
	job.Carry = func(set proxyset.Set, _ identity.Outcome) (proxyset.Plan, proxyset.Part) {
		devices, part := c.approvals.check(ctx, job.Tailnet.API, set, devicesOf(set, offer), connector.Status.Devices)
		status = statusOf(connector.Spec, devices)
		part.Problem = offer.awaited(set)
		part.Warnings = append(part.Warnings, ignored.InConnector(connector)...)
		return proxyset.Plan{
			Config: func(r proxyset.Replica) proxyconfig.Replica {
				return proxyconfig.Replica{LoginServer: job.Tailnet.LoginServer, Routing: offer.configFor(r)}
			},
			Lagging: func(r proxyset.Replica) bool { return !offer.madeBy(r) },
		}, part
	}
	result := c.runner.Sync(ctx, set, job)
	status.SetStatus = result.Status()
	result.Response.Status = status
	return result.Response
}

func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	set, job := c.observe(request)
	result := c.runner.Finalize(ctx, set, job)
	result.Response.Status = tailscale.ConnectorStatus{SetStatus: result.Status()}
	return result.Response
}
