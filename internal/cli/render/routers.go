package render

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// Router is a Connector, a PeerRelay or a Recorder.
type Router struct {
	Object  string   `json:"object"`
	Devices []string `json:"devices"`
	// Offers are its routes and its roles.
	Offers []string `json:"offers"`
	Status string   `json:"status"`
}

func (c *cluster) routers() (routers []Router, err error) {
	connectors, connectorErr := all[tailscale.Connector](c, kinds.Connector.Name)
	relays, relayErr := all[tailscale.PeerRelay](c, kinds.PeerRelay.Name)
	for _, connector := range connectors {
		status := connector.Status
		router := Router{Object: kinds.Connector.Name + " " + connector.Name, Status: readiness(status.Conditions)}
		for _, device := range status.Devices {
			hostname, _, _ := strings.Cut(device.Hostname, ".")
			router.Devices = append(router.Devices, hostname)
		}
		if connector.Spec.AppConnector != nil {
			router.Offers = append([]string{"app connector"}, connector.Spec.AppConnector.Routes...)
		}
		if status.IsExitNode {
			router.Offers = append(router.Offers, "exit node")
		}
		router.Offers = slices.AppendSeq(router.Offers, strings.FieldsFuncSeq(status.SubnetRoutes, func(r rune) bool { return r == ',' }))
		routers = append(routers, router)
	}
	for _, relay := range relays {
		router := Router{Object: kinds.PeerRelay.Name + " " + relay.Name, Offers: []string{"peer relay"}, Status: readiness(relay.Status.Conditions)}
		for _, device := range relay.Status.Devices {
			router.Devices = append(router.Devices, device.Hostname)
		}
		routers = append(routers, router)
	}
	recorders, recorderErr := all[tailscale.Recorder](c, kinds.Recorder.Name)
	for _, recorder := range recorders {
		router := Router{Object: kinds.Recorder.Name + " " + recorder.Name, Offers: []string{"recorder"}, Status: readiness(recorder.Status.Conditions)}
		for _, device := range recorder.Status.Devices {
			router.Devices = append(router.Devices, device.Hostname)
		}
		routers = append(routers, router)
	}
	return routers, errors.Join(connectorErr, relayErr, recorderErr)
}

// supplyBalancers plays the cloud for the Services that PeerRelays have made, and lets the cluster settle again.
func (c *cluster) supplyBalancers(ctx context.Context) error {
	balancers := slices.DeleteFunc(c.server.Find(apiserver.Services.Any()), func(service *apiserver.Object) bool {
		return service.Labels[names.LabelParentType] != kinds.PeerRelay.ParentType
	})
	if len(balancers) == 0 {
		return nil
	}
	for i, service := range balancers {
		draft := service.Draft()
		status := corev1.ServiceStatus{LoadBalancer: corev1.LoadBalancerStatus{Ingress: []corev1.LoadBalancerIngress{{IP: fmt.Sprint("198.51.100.", 1+i%254)}}}}
		draft.Body["status"] = apiserver.Encode(&status)
		if _, err := c.server.UpdateStatus(draft); err != nil {
			return err
		}
	}
	return c.Advance(ctx, patience)
}
