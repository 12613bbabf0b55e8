// Package proxyclass is the controller of ProxyClasses. It writes whether a
// class can be used, and which Node addresses its static endpoints may have.
package proxyclass

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

type request = webhook.Request[tailscale.ProxyClass, webhook.None, related]

type related struct {
	Nodes        webhook.Set[node]                 `json:"Node.v1"`
	StockClasses webhook.Set[tailscale.ProxyClass] `json:"ProxyClass.tailscale.com/v1alpha1"`
	OwnClasses   webhook.Set[tailscale.ProxyClass] `json:"ProxyClass.tailsyncer.dev/v1alpha1"`
}

// node is the little that is needed of a Node, which is a large object.
type node struct {
	Metadata struct {
		DeletionTimestamp *metav1.Time `json:"deletionTimestamp"`
	} `json:"metadata"`
	Status struct {
		Addresses []corev1.NodeAddress `json:"addresses"`
	} `json:"status"`
}

type controller struct {
	apiGroup string
	now      func() time.Time
}

// New returns the controller.
func New(settings settings.Settings, now func() time.Time) webhook.Controller {
	c := controller{apiGroup: settings.APIGroup, now: now}
	return webhook.Hooks[tailscale.ProxyClass, webhook.None, related]{
		Name:      "proxyclass",
		Style:     webhook.Decorator,
		Parent:    tailscale.GroupVersion(settings.APIGroup).WithKind("ProxyClass"),
		Customize: c.customize,
		Sync:      c.sync,
	}
}

func (c controller) customize(class *tailscale.ProxyClass) []webhook.Rule {
	static := class.Spec.StaticEndpoints
	// A selector that does not parse would fail every sync, the one that says so included.
	if static == nil || len(checkNodeSelector(static)) > 0 {
		return nil
	}
	return []webhook.Rule{
		webhook.All(tailscale.ProxyClasses(c.apiGroup)),
		webhook.Labelled(corev1.SchemeGroupVersion.WithResource("nodes"), static.NodePort.Selector),
	}
}

func (c controller) sync(_ context.Context, request *request) webhook.Response {
	class := request.Parent
	part := proxyset.Part{Warnings: append(warnings(class.Spec), ignored.InClass(class)...)}
	others := slices.Concat(request.Related.StockClasses.Sorted(), request.Related.OwnClasses.Sorted())
	if faults := validate(class, others); len(faults) > 0 {
		part.Problem = v1alpha1.Problemf(reasons.ClassInvalid, "%s", strings.Join(faults, "; "))
	}
	response, summed := proxyset.Summary{
		Parent: class, Previous: class.Status.Conditions, Type: tailscale.ConditionClassReady,
		Reason: reasons.ClassValid, Message: "the class is valid", Events: request.Manages(conditions.Events),
	}.Answer(nil, c.now(), part)

	status := tailscale.ProxyClassStatus{ObservedGeneration: class.Generation, Conditions: summed}
	if class.Spec.StaticEndpoints != nil {
		status.NodeAddresses = externalIPs(request.Related.Nodes)
	}
	response.Status = status
	return response
}

// externalIPs is never nil, which groups would take for "not known yet".
func externalIPs(nodes webhook.Set[node]) []string {
	addresses := []string{}
	for _, node := range nodes {
		for _, address := range node.Status.Addresses {
			parsed, err := netip.ParseAddr(strings.TrimSpace(address.Address))
			if err == nil && address.Type == corev1.NodeExternalIP && node.Metadata.DeletionTimestamp == nil {
				addresses = append(addresses, parsed.String())
			}
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}
