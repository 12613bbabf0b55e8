package gateway

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
)

// dnsEndpoint returns the A and AAAA records of the own domains that have an address. A name with no Answer keeps its records.
func (o *object) dnsEndpoint(claims []*claim.Status) []metav1.Object {
	endpoint := &gatewayapi.DNSEndpoint{
		TypeMeta:   webhook.TypeMeta(gatewayapi.DNSEndpoints.GroupVersion(), "DNSEndpoint"),
		ObjectMeta: metav1.ObjectMeta{Namespace: o.Namespace, Name: names.Exposure(o.Name, o.UID, "/dns")},
	}
	earlier := cmp.Or(o.source.DNSEndpoints.Get(o.Namespace, endpoint.Name), &gatewayapi.DNSEndpoint{}).Spec.Endpoints
	for _, status := range claims {
		switch domain := domainOf(status); {
		case domain == "":
		case status.Unknown():
			endpoint.Spec.Endpoints = append(endpoint.Spec.Endpoints,
				slices.DeleteFunc(slices.Clone(earlier), func(record gatewayapi.Record) bool { return record.DNSName != domain })...)
		case status.Name != nil:
			for _, address := range status.Name.Addresses {
				record := gatewayapi.Record{DNSName: domain, RecordType: "A", Targets: []string{address}}
				if strings.Contains(address, ":") {
					record.RecordType = "AAAA"
				}
				endpoint.Spec.Endpoints = append(endpoint.Spec.Endpoints, record)
			}
		}
	}
	if len(endpoint.Spec.Endpoints) == 0 {
		return nil
	}
	return []metav1.Object{endpoint}
}

func domainOf(status *claim.Status) string {
	for _, l := range status.Exposure.Spec.Offer.Routed.Listeners {
		if !onTailnet(l.Hostname) {
			return l.Hostname
		}
	}
	return ""
}
