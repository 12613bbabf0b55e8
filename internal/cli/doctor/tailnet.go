package doctor

import (
	"cmp"
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/tailnet/contract"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

// The checks here compare the tailnet with the cluster. A record in the cluster and its object in the tailnet are not made
// at once. So they look for leftovers in a listing from before they read the cluster, and for losses in one from after.

// listing is what the tailnet held before the cluster was read.
type listing struct {
	api         tailnet.API
	credentials tailnet.Credentials
	services    []tailnet.Service
	devices     []tailnet.Device
}

const needsCredentials = "it takes credentials that work"

// listTailnet checks the credentials by using them. The listing is nil unless they work.
func listTailnet(r *kube.Reader, s syncer, options Options) (_ *listing, found findings) {
	credentials := options.Credentials
	if credentials == nil {
		if credentials, found = s.credentials(r); credentials == nil {
			return nil, found
		}
	}
	api, err := options.Connect(cmp.Or(options.LoginServer, s.LoginServer), credentials)
	if err != nil {
		r.Fail(err)
		return nil, nil
	}

	network := &listing{api: api, credentials: credentials}
	network.services, err = api.Services(r.Ctx)
	noServices := errors.Is(err, tailnet.ErrNoServices)
	if err == nil || noServices {
		network.devices, err = api.Devices(r.Ctx)
	}
	switch {
	case tailnet.IsRefused(err):
		found.fail("Check the OAuth client in the admin console: it needs the Services, Devices Core and Auth Keys scopes.", "%v", err)
		return nil, found
	case err != nil:
		r.Fail(err)
		return nil, nil
	case noServices:
		found.fine("they can list devices; writing was not tried; %v, so no ProxyGroup can serve a name", tailnet.ErrNoServices)
	}
	return network, found.otherwise("they can list Tailscale Services and devices; writing was not tried")
}

// credentials returns the syncer's OAuth client, or nil and why.
func (s syncer) credentials(r *kube.Reader) (_ tailnet.Credentials, found findings) {
	const advice = "Give an OAuth client that may read Services and devices with --client-id-file and --client-secret-file."
	idFile := s.program.setting("client-id-file")
	secret, idKey, secretKey := s.secretAt(path.Dir(idFile)), path.Base(idFile), path.Base(s.program.setting("client-secret-file"))
	switch {
	case s.program.setting("client-id") != "" || s.deployment != nil && idFile == "":
		found.add(status.Unknown, advice, "not checked: workload identity works only in the syncer's Pods")
	case secret == "":
		found.add(status.Unknown, advice, "not checked: no Secret with them was found in the syncer's Deployment")
	default:
		data := r.SecretData(s.home, secret)
		if id, key := strings.TrimSpace(string(data[idKey])), strings.TrimSpace(string(data[secretKey])); id != "" && key != "" {
			return tailnet.OAuth(id, tailnet.Secret(key)), nil
		}
		found.fail("Create it, or copy the stock operator's.", "Secret %s/%s is missing, or lacks %s or %s", s.home, secret, idKey, secretKey)
	}
	return nil, found
}

func checkServices(r *kube.Reader, network *listing) findings {
	if network == nil {
		return notChecked(needsCredentials)
	}
	binder, records := r.Binder(), kube.All[v1alpha1.VIPService](r, v1alpha1.VIPServices)
	if binder == nil || binder.Status.OperatorID == "" {
		return notChecked("the Binder does not tell the operator ID")
	}
	current, err := network.api.Services(r.Ctx)
	if !errors.Is(err, tailnet.ErrNoServices) {
		r.Fail(err)
	}
	leftovers, owned := leftoverServices(network.services, kube.ByName(records), binder.Status.OperatorID)
	return append(lostServices(current, records), leftovers...).otherwise("this cluster owns %d, and each has its VIPService", owned)
}

// lostServices finds at once what the hooks would notice only at their next drift check.
func lostServices(services []tailnet.Service, records []*v1alpha1.VIPService) (found findings) {
	listed := map[string]bool{}
	for _, service := range services {
		listed[names.Hostname(service.Name)] = true
	}
	var lost []string
	for _, record := range records {
		if record.Spec.Phase == v1alpha1.PhaseBound && record.Spec.Tailnet == "" && len(record.Status.Addresses) > 0 && !listed[record.Name] {
			lost = append(lost, names.TailscaleService(record.Name))
		}
	}
	if len(lost) > 0 {
		found.fail("The next drift check makes it again.", "the tailnet no longer has %s", some(lost))
	}
	return found
}

func leftoverServices(services []tailnet.Service, records map[string]*v1alpha1.VIPService, operatorID string) (found findings, owned int) {
	for _, service := range services {
		owners, _ := vipsvc.Owners(service) // A Tailscale Service whose owners can't be read is not ours.
		if !slices.Contains(owners, operatorID) {
			continue
		}
		owned++
		if record := records[names.Hostname(service.Name)]; record != nil && record.Spec.Tailnet == "" {
			continue
		}
		advice := "Delete it in the admin console, or claim the name again to keep its address."
		if len(owners) > 1 {
			advice = "Other clusters serve it. To take this cluster's entry off, claim the name and then withdraw the claim."
		}
		found.warn(advice, "%s has this cluster as an owner, but no VIPService", service.Name)
	}
	return found, owned
}

func checkDevices(r *kube.Reader, config settings.Settings, network *listing, now time.Time) findings {
	if network == nil {
		return notChecked(needsCredentials)
	}
	groups := kube.All[tailscale.ProxyGroup](r, tailscale.ProxyGroups(config.APIGroup))
	inUse := sets.New[string]()
	// These Secrets include the states of the stock operator's proxies, which look just like ours.
	for _, state := range kube.Select[corev1.Secret](r, kube.Secrets, config.Namespace, names.LabelManaged+"=true") {
		inUse.Insert(replica.New(state.Name, 0, nil, state.Data).DeviceID())
	}
	parents := status.Objects(r, config, "", append(kinds.Summarized(config.APIGroup), kinds.DedicatedProxy)...)
	current, err := network.api.Devices(r.Ctx)
	r.Fail(err)

	found, known := lostDevices(current, parents, inUse, now), inUse.Clone()
	for _, group := range groups {
		for _, identity := range group.Status.Identities {
			known.Insert(identity.DeviceID)
		}
	}
	for _, device := range network.devices {
		if why := looksStray(device, groups, config.DefaultTags); why != "" && !known.Has(device.NodeID) {
			found.warn("Delete it in the admin console, unless it belongs to another cluster.",
				"%s (%s) %s, but is no replica here", device.Name, device.NodeID, why)
		}
	}
	return found.otherwise("every replica has its device, and none of the tailnet's %d is a stray proxy", len(network.devices))
}

// lostDevices finds the devices that a replica uses, and that the tailnet has deleted or expired.
func lostDevices(devices []tailnet.Device, parents []*status.Object, inUse sets.Set[string], now time.Time) (found findings) {
	valid := map[string]bool{}
	for _, device := range devices {
		valid[device.NodeID] = device.KeyExpiryDisabled || device.Expires.IsZero() || now.Before(device.Expires.Time)
	}
	for _, parent := range parents {
		for _, identity := range parent.Identities {
			if id := identity.DeviceID; parent.Tailnet == "" && parent.DeletionTimestamp == nil && inUse.Has(id) && !valid[id] {
				found.fail("It logs in again after the next drift check.",
					"%s: %s: device %s (%s) was deleted, or its key has expired", parent, reasons.DeviceInvalid, identity.Hostname, id)
			}
		}
	}
	return found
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

// checkAPI tries what the syncer assumes of the Tailscale API. It is the one check that writes, so it first announces its plan.
func checkAPI(ctx context.Context, network *listing, tags []string, announce func(contract.Plan)) (found findings) {
	if network == nil {
		return notChecked(needsCredentials)
	}
	plan := contract.NewPlan(tags)
	announce(plan)
	results, leftovers := contract.Run(ctx, network.api, plan)

	count := map[contract.Verdict]int{}
	for _, result := range results {
		switch count[result.Verdict]++; result.Verdict {
		case contract.Holds:
			found.fine("%s", result.Assumption)
		case contract.Broken:
			found.fail("Unless the message points to the credentials or the tags, report this line to the tailsyncer project.",
				"it is assumed that %s, but: %s", result.Assumption, oneLine(result.Err))
		}
	}
	if count[contract.Lacking] > 0 {
		found.fine("the server has no Tailscale Services, so %d checks do not apply", count[contract.Lacking])
	}
	if count[contract.Untried] > 0 {
		found.fine("%d checks were not made: they need a device, a login, a second OAuth client or an earlier check", count[contract.Untried])
	}
	if leftovers != nil {
		found.fail("Delete it in the admin console.", "%s", oneLine(leftovers))
	} else {
		found.fine("nothing that the checks made is left")
	}
	return found
}

func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }
