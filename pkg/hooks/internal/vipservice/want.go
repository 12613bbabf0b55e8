package vipservice

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

// anyPort stands in the place of the ports of a name that takes them all.
const anyPort = "do-not-validate"

const comment = "Managed by tailsyncer. Change it in Kubernetes: edits made here are undone."

// patienceInChecks is how many drift checks another cluster with our operator ID
// may miss before it counts as gone.
const patienceInChecks = 3

// owner returns this cluster as an owner of a name. The UID of kube-system tells it from a restored copy.
func (c controller) owner(service *v1alpha1.VIPService, home *v1alpha1.Home) vipsvc.Owner {
	return vipsvc.Owner{
		ID:   cmp.Or(service.Spec.OperatorID, c.settings.OperatorID),
		Lost: c.settings.LostClusters,
		Instance: vipsvc.Instance{
			ID:       string(home.ClusterID),
			Since:    cmp.Or(service.DeletionTimestamp, &service.CreationTimestamp).Time,
			Now:      c.now(),
			Patience: patienceInChecks * c.settings.DriftInterval,
		},
	}
}

// wanted returns the Tailscale Service that a VIPService asks for.
func wanted(service *v1alpha1.VIPService, known v1alpha1.Registration, owner vipsvc.Owner) vipsvc.Want {
	owner.FormerID = known.OperatorID
	offer, holder := &service.Spec.Offer, service.Spec.Holder
	want := vipsvc.Want{
		Name:    names.TailscaleService(service.Name),
		Owner:   owner,
		Tags:    offer.Tags,
		Ports:   tailnetPorts(offer),
		Comment: comment,

		KnownAddresses: known.Addresses,
		KnownCoOwners:  known.CoOwners,
	}
	if offer.Exclusive {
		want.Exclusive = &vipsvc.Resource{Kind: holder.Kind, Name: holder.Name, UID: string(holder.UID)}
	}
	want.KeepShared = offer.StaysShared

	// Only an edit of the tags or ports overwrites them. So hash with the
	// operator ID that was applied, and with the name both shared and not.
	want.Overwrite = known.Applied != "" &&
		!slices.ContainsFunc([]string{"", exclusiveByDefault, string(holder.UID)}, func(sharing string) bool {
			return known.Applied == digestAs(known.OperatorID, sharing, want)
		})
	return want
}

// tailnetPorts lists the ports that a host must serve to be given traffic.
func tailnetPorts(offer *v1alpha1.Offer) []string {
	var ports []string
	if offer.APIServer || (offer.Web != nil && offer.Web.HTTPS) {
		ports = append(ports, "tcp:443")
	}
	if offer.Web != nil && offer.Web.HTTP != "" {
		ports = append(ports, "tcp:80")
	}
	if offer.Routed != nil {
		for _, port := range offer.Routed.Ports() {
			ports = append(ports, "tcp:"+strconv.Itoa(int(port)))
		}
	}
	if offer.Stream != nil && offer.Stream.Forward {
		for _, port := range offer.Stream.TCPPorts() {
			ports = append(ports, "tcp:"+strconv.Itoa(int(port.Number)))
		}
	}
	if len(ports) == 0 {
		return []string{anyPort}
	}
	return ports
}

// exclusiveByDefault stands in a digest where an exclusive holder's UID would.
const exclusiveByDefault = "default"

func digestOf(want vipsvc.Want) string {
	sharing := ""
	if want.KeepShared {
		sharing = exclusiveByDefault
	} else if want.Exclusive != nil {
		sharing = want.Exclusive.UID
	}
	return digestAs(want.Owner.ID, sharing, want)
}

func digestAs(operatorID, sharing string, want vipsvc.Want) string {
	return names.Digest(12, operatorID, strings.Join(want.Tags, ","), strings.Join(want.Ports, ","), sharing)
}
