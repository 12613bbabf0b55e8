package doctor

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

// checkServices reads the cluster after the tailnet. A VIPService is made before
// its Tailscale Service, so a new name is never taken for a leak.
func (e *examination) checkServices(ctx context.Context, found *notes) error {
	if !e.tailnetListed {
		return errNoTailnet
	}
	binder, binderErr := kube.Get[v1alpha1.Binder](ctx, e.client, v1alpha1.Binders, "", v1alpha1.BinderName)
	records, recordsErr := kube.List[v1alpha1.VIPService](ctx, e.client, v1alpha1.VIPServices, "", "")
	if err := cmp.Or(binderErr, recordsErr); err != nil {
		return err
	}
	if binder == nil || binder.Status.OperatorID == "" {
		return errors.New("the Binder does not tell the operator ID")
	}
	if err := e.noteMissingServices(ctx, records, found); err != nil {
		return err
	}
	judgeServices(e.services, kube.ByName(records), binder.Status.OperatorID, found)
	return nil
}

func judgeServices(services []tailnet.Service, records map[string]*v1alpha1.VIPService, operatorID string, found *notes) {
	ours := 0
	for _, service := range services {
		owners, _ := vipsvc.Owners(service) // One whose owners can't be read is not ours.
		if !slices.Contains(owners, operatorID) {
			continue
		}
		ours++
		if record := records[names.Hostname(service.Name)]; record != nil && record.Spec.Tailnet == "" {
			continue
		}
		advice := "Delete it in the admin console, or claim the name again to keep its address."
		if len(owners) > 1 {
			advice = "Other clusters serve it. To take this cluster's entry off, claim the name and then withdraw the claim."
		}
		found.add(Warning, advice, "%s has this cluster as an owner, but no VIPService", service.Name)
	}
	found.otherwise("this cluster owns %d, and each has its VIPService", ours)
}

func (e *examination) checkDevices(ctx context.Context, found *notes) error {
	if !e.tailnetListed {
		return errNoTailnet
	}
	groups, groupsErr := kube.List[tailscale.ProxyGroup](ctx, e.client, tailscale.ProxyGroups(e.syncer.APIGroup), "", "")
	// These include the stock operator's proxies, which look just like ours.
	states, statesErr := kube.List[corev1.Secret](ctx, e.client, kube.Secrets, e.syncer.Namespace, names.LabelManaged+"=true")
	if err := cmp.Or(groupsErr, statesErr); err != nil {
		return err
	}

	known := map[string]bool{}
	for _, state := range states {
		known[replica.New(state.Name, 0, nil, state.Data).DeviceID()] = true
	}
	for _, group := range groups {
		for _, identity := range group.Status.Identities {
			known[identity.DeviceID] = true
		}
	}
	if err := e.noteInvalidDevices(ctx, states, found); err != nil {
		return err
	}
	for _, device := range e.devices {
		if why := looksStray(device, groups, e.syncer.DefaultTags); why != "" && !known[device.NodeID] {
			found.add(Warning, "Delete it in the admin console, unless it belongs to another cluster.",
				"%s (%s) %s, but is no replica here", device.Name, device.NodeID, why)
		}
	}
	found.otherwise("every replica has its device, and none of the tailnet's %d is a stray proxy", len(e.devices))
	return nil
}

var replicaHostname = regexp.MustCompile(`^(.+)-\d+$`)

// looksStray says why a device seems to be a proxy of ours, or returns "". A
// device has no owner entry, so only its name and tags can tell.
func looksStray(device tailnet.Device, groups []*tailscale.ProxyGroup, defaultTags []string) string {
	match := replicaHostname.FindStringSubmatch(device.Hostname)
	if match == nil {
		return ""
	}
	hasAny := func(tags []string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(device.Tags, tag) })
	}
	for _, group := range groups {
		if match[1] == cmp.Or(group.Spec.HostnamePrefix, group.Name) && (hasAny(group.Spec.Tags) || hasAny(defaultTags)) {
			return "has the name and tags of ProxyGroup " + group.Name
		}
	}
	if hasAny(defaultTags) && !device.ConnectedToControl {
		return "is offline, and is named and tagged like a proxy"
	}
	return ""
}
