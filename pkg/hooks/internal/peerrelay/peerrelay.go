// Package peerrelay is the controller of PeerRelays. It tells each relay the addresses of a load balancer that leads to it alone.
package peerrelay

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/rs/zerolog"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

const (
	namePrefix = "peerrelay-"
	// maxNameLength is what the prefix leaves of a StatefulSet's name.
	maxNameLength = 42
)

var kind = proxyset.Kind{
	Noun: "PeerRelay", Description: "a PeerRelay", Condition: tailscale.ConditionRelayReady,
	Ready: reasons.RelayReady, Creating: reasons.RelayPodsPending, Invalid: reasons.RelayInvalid, Deleting: reasons.RelayDeleting,
}

type request = webhook.Request[tailscale.PeerRelay, proxyset.Children, proxyset.Related]

type controller struct {
	proxyset.Runner
	resolve Resolver
}

// New returns the controller.
func New(settings settings.Settings, directory *tailnets.Directory, resolve Resolver, now func() time.Time, log zerolog.Logger,
) webhook.Controller {
	c := controller{proxyset.NewRunner(settings, directory, now, log), resolve}
	return proxyset.Controller(kinds.PeerRelay, settings.APIGroup, c.customize, c.sync, c.finalize)
}

func (c controller) customize(relay *tailscale.PeerRelay) []webhook.Rule {
	spec := c.specOf(relay)
	return c.Rules(spec, spec.EachReplica(proxyset.Services, func(ordinal int) string { return replica.Name(spec.Name, ordinal) }))
}

func (c controller) specOf(relay *tailscale.PeerRelay) proxyset.Spec {
	shape := workload.New(c.Settings, namePrefix+relay.Name, kinds.PeerRelay.ParentType, relay.Name).AsRelay(relay.Port())
	shape.ServiceName, shape.Replicas = shape.Name, relay.Replicas()
	return proxyset.Spec{
		Shape: shape, Kind: kind, Parent: relay, Status: relay.Status.SetStatus,
		TailnetName: relay.Spec.Tailnet, ClassName: relay.Spec.ProxyClass,
		Tags: proxyset.TagsOr(relay.Spec.Tags, c.Settings.DefaultTags), Hostname: relay.DeviceHostname,
	}
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	relay := request.Parent
	observed := c.Observe(c.specOf(relay), request.Children, request.Related, request.Manages)
	static, err := staticEndpoints(relay.Spec)
	set, refusal := c.Prepare(ctx, observed, observed.Refusal(err, check(relay), observed.Check(), observed.CheckHostnames()))
	if refusal != nil {
		return observed.Refuse(refusal).With(new(relay.Status)) // It runs on as its last status describes it.
	}

	found := findEndpoints(ctx, finder{c.resolve, relay.Port(), static}, set.Set)
	unused := proxyset.Part{Warnings: append(overruled(set.Shape, relay.Spec), ignored.InRelay(relay)...)}
	return c.Run(set, proxyset.Plan{
		Part:   proxyset.Join(found.Part, unused, balancers(set, relay)),
		Config: func(r proxyset.Replica) proxyconfig.Replica { return proxyconfig.Replica{StaticEndpoints: found.of(r)} },
	}).With(&tailscale.PeerRelayStatus{Endpoints: found.listed(), Devices: set.Wanted().Devices()})
}

func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	set := c.Observe(c.specOf(request.Parent), request.Children, request.Related, request.Manages)
	return c.Finalize(ctx, set, proxyset.Part{}).With(&tailscale.PeerRelayStatus{})
}

func check(relay *tailscale.PeerRelay) error {
	if len(relay.Name) > maxNameLength || len(validation.IsDNS1123Label(relay.Name)) > 0 {
		return fmt.Errorf("metadata.name names Pods and Services; use at most %d characters, and no dots", maxNameLength)
	}
	if aws := relay.Spec.AWS; aws != nil && len(aws.ElasticIPs) < relay.Replicas() {
		return fmt.Errorf("spec.aws.elasticIPs has %d entries for %d replicas; add one for each", len(aws.ElasticIPs), relay.Replicas())
	}
	return cmp.Or(checkAnnotations(relay.Spec), checkFamilies(relay.Spec.Service))
}
