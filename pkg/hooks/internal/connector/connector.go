// Package connector is the controller of Connectors: subnet routers, exit nodes and app connectors.
package connector

import (
	"context"
	"strings"
	"time"

	"github.com/rs/zerolog"
	corev1 "k8s.io/api/core/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/expiring"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

var kind = proxyset.Kind{
	Noun: "Connector", Description: "a Connector", Condition: tailscale.ConditionConnectorReady,
	Ready: reasons.ConnectorCreated, Creating: reasons.ConnectorCreating, Invalid: reasons.ConnectorInvalid,
	Deleting: reasons.ConnectorDeleting, NoEndpoints: reasons.ConnectorCreationFailed,
}

type request = webhook.Request[tailscale.Connector, proxyset.Children, proxyset.Related]

type controller struct {
	proxyset.Runner
	approvals approvals
}

// New returns the controller.
func New(settings settings.Settings, directory *tailnets.Directory, now func() time.Time, log zerolog.Logger) webhook.Controller {
	c := controller{proxyset.NewRunner(settings, directory, now, log), approvals{settings.DriftInterval, expiring.New[question, answer](now)}}
	return proxyset.Controller(kinds.Connector, settings.APIGroup, c.customize, c.sync, c.finalize)
}

func (c controller) customize(connector *tailscale.Connector) []webhook.Rule {
	spec := c.specOf(connector)
	if spec.ClassName == "" {
		return c.Rules(spec)
	}
	return c.Rules(spec, spec.EachReplica(proxyset.Services, spec.NodePortName))
}

func (c controller) specOf(connector *tailscale.Connector) proxyset.Spec {
	shape := workload.Standalone(c.Settings, kinds.Connector.ParentType, "", connector.Name)
	shape.Replicas, shape.Env = connector.Replicas(), []corev1.EnvVar{{Name: "TS_INTERNAL_APP", Value: kubetypes.AppConnector}}
	shape.NodePortStem = connector.Name // As the stock operator has it, so that an adopted Service keeps its port.
	return proxyset.Spec{
		Shape: shape, Kind: kind, Parent: connector, Status: connector.Status.SetStatus,
		TailnetName: connector.Spec.Tailnet, ClassName: connector.Spec.ProxyClass,
		Tags: proxyset.TagsOr(connector.Spec.Tags, c.Settings.DefaultTags), Hostname: connector.DeviceHostname,
	}
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	connector := request.Parent
	observed := c.Observe(c.specOf(connector), request.Children, request.Related, request.Manages)
	routing, err := routingOf(connector.Spec)
	set, refusal := c.Prepare(ctx, observed, observed.Refusal(err, observed.Check(), observed.CheckHostnames()))
	if refusal != nil {
		return observed.Refuse(refusal).With(new(connector.Status)) // It runs on as its last status describes it.
	}

	devices, due := c.approvals.check(ctx, set.Tailnet.API, devicesOf(set.Wanted(), routing), connector.Status.Devices, set.Now)
	own := proxyset.Part{Problem: routing.awaited(set.Wanted()), Warnings: ignored.InConnector(connector), Due: due}
	return c.Run(set, proxyset.Plan{
		Part: proxyset.Join(own, reportApproval(devices, set.Tags)),
		Config: func(r proxyset.Replica) proxyconfig.Replica {
			return proxyconfig.Replica{Routing: routing.configFor(r)}
		},
		Lagging: func(r proxyset.Replica) bool { return !routing.advertisedBy(r) },
	}).With(statusOf(connector.Spec, devices))
}

func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	set := c.Observe(c.specOf(request.Parent), request.Children, request.Related, request.Manages)
	return c.Finalize(ctx, set, proxyset.Part{}).With(&tailscale.ConnectorStatus{})
}

func statusOf(spec tailscale.ConnectorSpec, devices []tailscale.ConnectorDevice) *tailscale.ConnectorStatus {
	status := &tailscale.ConnectorStatus{IsExitNode: spec.ExitNode, IsAppConnector: spec.AppConnector != nil, Devices: devices}
	if spec.SubnetRouter != nil {
		status.SubnetRoutes = strings.Join(spec.SubnetRouter.AdvertiseRoutes, ",")
	}
	if len(devices) > 0 {
		status.Hostname, status.TailnetIPs = devices[0].Hostname, devices[0].TailnetIPs
	}
	return status
}
