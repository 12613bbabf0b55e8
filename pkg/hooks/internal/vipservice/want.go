package vipservice

import (
	"strconv"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

const comment = "Managed by tailsyncer. Change it in Kubernetes: edits made here are undone."

// wanted returns the Tailscale Service that a VIPService asks for.
func wanted(service *v1alpha1.VIPService, known v1alpha1.Registration, operatorID string) vipsvc.Want {
	offer, holder := &service.Spec.Offer, service.Spec.Holder
	want := vipsvc.Want{
		Name:    names.TailscaleService(service.Name),
		Owner:   vipsvc.Owner{ID: operatorID, FormerID: known.OperatorID},
		Tags:    offer.Tags,
		Ports:   tailnetPorts(offer),
		Comment: comment,

		KnownAddresses: known.Addresses,
		KnownCoOwners:  known.CoOwners,
	}
	if offer.Exclusive {
		want.Exclusive = &vipsvc.Resource{Kind: holder.Kind, Name: holder.Name, UID: string(holder.UID)}
	}
	// A new operator ID is no edit of the tags and ports.
	want.Overwrite = known.Applied != "" && known.Applied != digestAs(known.OperatorID, want)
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
	if offer.Stream != nil && offer.Stream.Forward {
		for _, port := range offer.Stream.TCPPorts() {
			ports = append(ports, "tcp:"+strconv.Itoa(int(port.Number)))
		}
	}
	if len(ports) == 0 {
		return []string{"do-not-validate"}
	}
	return ports
}

func digestOf(want vipsvc.Want) string { return digestAs(want.Owner.ID, want) }

func digestAs(operatorID string, want vipsvc.Want) string {
	holder := ""
	if want.Exclusive != nil {
		holder = want.Exclusive.UID
	}
	return names.Digest(12, operatorID, strings.Join(want.Tags, ","), strings.Join(want.Ports, ","), holder)
}
