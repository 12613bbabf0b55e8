// Package peerrelay is the controller of PeerRelays. It runs relays on the shared
// core, and tells each the addresses of a load balancer that leads to it alone.
package peerrelay

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/rs/zerolog"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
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

const (
	namePrefix = "peerrelay-"
	// maxNameLength is what the prefix leaves of a StatefulSet's name.
	maxNameLength = 42
)

type request = webhook.Request[tailscale.PeerRelay, proxyset.Children, proxyset.Related]

type controller struct {
	settings settings.Settings
	tailnets *tailnets.Directory
	runner   proxyset.Runner
	resolve  Resolver
	now      func() time.Time
}

// New returns the controller.
func New(settings settings.Settings, directory *tailnets.Directory, resolve Resolver, now func() time.Time, log zerolog.Logger) webhook.Controller {
	c := controller{settings: settings, tailnets: directory, runner: proxyset.NewRunner(settings.DriftInterval, now, log), resolve: resolve, now: now}
	return webhook.Hooks[tailscale.PeerRelay, proxyset.Children, proxyset.Related]{
		Name:      "peerrelay",
		Style:     webhook.Composite,
		Parent:    kinds.PeerRelay.GroupVersion.WithKind(kinds.PeerRelay.Name),
		Customize: c.customize,
		Sync:      c.sync,
		Finalize:  c.finalize,
	}
}

func (c controller) customize(relay *tailscale.PeerRelay) []webhook.Rule {
	spec := c.specOf(relay)
	var balancers []string
	for ordinal := range min(spec.Replicas, workload.MaxReplicas) {
		balancers = append(balancers, replica.Name(spec.Name, ordinal))
	}
	return append(proxyset.Rules(spec),
		webhook.Named(proxyset.Services, balancers...).In(spec.Namespace),
		proxyset.ClassRule(c.settings.APIGroup, relay.Spec.ProxyClass),
		c.tailnets.Rule(relay.Spec.Tailnet))
}

func (c controller) specOf(relay *tailscale.PeerRelay) proxyset.Spec {
	return proxyset.Spec{
		Set: workload.Set{
			Name:        namePrefix + relay.Name,
			ServiceName: namePrefix + relay.Name,
			Namespace:   c.settings.Namespace,
			Replicas:    relay.Replicas(),
			Labels: map[string]string{
				names.LabelManaged:    "true",
				names.LabelParentType: kinds.PeerRelay.ParentType,
				names.LabelParent:     names.LabelValue(relay.Name),
			},
			Mode:        workload.Userspace,
			Image:       c.settings.ProxyImage,
			PullSecrets: c.settings.ProxyImagePullSecrets,
			Ports:       []corev1.ContainerPort{{Name: "relay", ContainerPort: int32(relay.Port()), Protocol: corev1.ProtocolUDP}},
			MetricsType: kinds.PeerRelay.ParentType,
		},
		Parent: proxyset.Parent{
			Subject: relay, Noun: "PeerRelay", Description: "a PeerRelay",
			Creating: reasons.RelayPodsPending, Invalid: reasons.RelayInvalid, Deleting: reasons.RelayDeleting,
		}.WithStatus(relay.Status.SetStatus),
		Tags:     proxyset.TagsOr(relay.Spec.Tags, c.settings.DefaultTags),
		Hostname: relay.DeviceHostname,
	}
}

func (c controller) observe(request *request) (proxyset.Set, proxyset.Job) {
	set := proxyset.Observe(c.specOf(request.Parent), request.Children, request.Related, c.now())
	return set, proxyset.Job{
		Tailnet:         c.tailnets.Find(request.Parent.Spec.Tailnet, request.Related.Secrets),
		Class:           request.Parent.Spec.ProxyClass,
		ServiceMonitors: request.Manages(workload.ServiceMonitors),
		Summary: proxyset.Summary{
			Types:  []string{tailscale.ConditionRelayReady, v1alpha1.ConditionReady},
			Reason: reasons.RelayReady,
			Events: request.Manages(conditions.Events),
		},
	}
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	relay := request.Parent
	set, job := c.observe(request)
	static, err := staticEndpoints(relay.Spec)
	err = cmp.Or(err, check(relay), checkAnnotations(relay.Spec), checkFamilies(relay.Spec.Service), set.Check(), set.CheckHostnames())
	if err != nil {
		job.Refusal = v1alpha1.Problemf(reasons.RelayInvalid, "%v", err)
	}
	job.Refusal = cmp.Or(set.NotTakenOver(), job.Refusal)

	// A PeerRelay that is refused runs on as its last status describes it.
	status := relay.Status
	job.Carry = func(set proxyset.Set, identities identity.Outcome) (proxyset.Plan, proxyset.Part) {
		found := findEndpoints(ctx, finder{c.resolve, relay.Port(), static}, set)
		status.Endpoints, status.Devices = found.listed(), set.Devices()
		part := found.Part
		part.Warnings = append(part.Warnings, append(overruled(set, relay.Spec), ignored.InRelay(relay)...)...)
		for _, r := range set.Present(identities.Identities) {
			if set.MayGrow() || set.Children.Services.Get(set.Namespace, r.Name) != nil {
				service, warnings := balancer(set, relay, r.Ordinal)
				part.Objects, part.Warnings = append(part.Objects, service), append(part.Warnings, warnings...)
			}
		}
		return proxyset.Plan{Config: func(r proxyset.Replica) proxyconfig.Replica {
			return proxyconfig.Replica{LoginServer: job.Tailnet.LoginServer, RelayPort: relay.Port(), StaticEndpoints: found.of(r)}
		}}, part
	}
	result := c.runner.Sync(ctx, set, job)
	status.SetStatus = result.Status()
	result.Response.Status = status
	return result.Response
}

func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	set, job := c.observe(request)
	result := c.runner.Finalize(ctx, set, job)
	result.Response.Status = tailscale.PeerRelayStatus{SetStatus: result.Status()}
	return result.Response
}

func check(relay *tailscale.PeerRelay) error {
	if len(relay.Name) > maxNameLength || len(validation.IsDNS1123Label(relay.Name)) > 0 {
		return fmt.Errorf("metadata.name names Pods and Services; use at most %d characters, and no dots", maxNameLength)
	}
	if aws := relay.Spec.AWS; aws != nil && len(aws.ElasticIPs) < relay.Replicas() {
		return fmt.Errorf("spec.aws.elasticIPs has %d entries for %d replicas; add one for each", len(aws.ElasticIPs), relay.Replicas())
	}
	return nil
}
