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

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/hook"
	"github.com/tailsyncer/tailsyncer/internal/notice"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

type request = hook.Request[tailscale.ProxyClass, hook.None, related]

type related struct {
	Nodes        hook.Set[node]                 `json:"Node.v1"`
	StockClasses hook.Set[tailscale.ProxyClass] `json:"ProxyClass.tailscale.com/v1alpha1"`
	OwnClasses   hook.Set[tailscale.ProxyClass] `json:"ProxyClass.tailsyncer.dev/v1alpha1"`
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
func New(settings settings.Settings, now func() time.Time) hook.Controller {
	c := controller{apiGroup: settings.APIGroup, now: now}
	return hook.Hooks[tailscale.ProxyClass, hook.None, related]{
		Name:      "proxyclass",
		Style:     hook.Decorator,
		Parent:    tailscale.GroupVersion(settings.APIGroup).WithKind("ProxyClass"),
		Customize: c.customize,
		Sync:      c.sync,
	}
}

func (c controller) customize(class *tailscale.ProxyClass) []hook.Rule {
	static := class.Spec.StaticEndpoints
	// A selector that does not parse would fail every sync, the one that says so included.
	if static == nil || len(checkNodeSelector(static)) > 0 {
		return nil
	}
	return []hook.Rule{
		hook.All(tailscale.ProxyClasses(c.apiGroup)),
		hook.Labelled(corev1.SchemeGroupVersion.WithResource("nodes"), static.NodePort.Selector),
	}
}

func (c controller) sync(_ context.Context, request *request) hook.Response {
	class := request.Parent
	board := notice.NewBoard(class, class.Status.Conditions, c.now())

	var invalid *v1alpha1.Problem
	others := slices.Concat(request.Related.StockClasses.Sorted(), request.Related.OwnClasses.Sorted())
	if faults := validate(class, others); len(faults) > 0 {
		invalid = v1alpha1.Problemf(tailscale.ReasonClassInvalid, "%s", strings.Join(faults, "; "))
	}
	board.Warn(invalid)
	remarks := []string{"the class is valid"}
	for _, warning := range warnings(class.Spec) {
		board.Warn(warning)
		remarks = append(remarks, warning.Message)
	}
	board.Set(tailscale.ConditionClassReady, invalid, tailscale.ReasonClassValid, strings.Join(remarks, "; "))

	status := tailscale.ProxyClassStatus{Conditions: board.Conditions}
	if class.Spec.StaticEndpoints != nil {
		status.NodeAddresses = externalIPs(request.Related.Nodes)
	}
	response := hook.Response{Status: status}
	if request.Manages(notice.Events) {
		response.Children = board.Events
	}
	return response
}

// externalIPs is never nil, which groups would take for "not known yet".
func externalIPs(nodes hook.Set[node]) []string {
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
