package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

const ownerAnnotation = "tailscale.com/owner-references"

// foreign is what belongs to others, as it was before the history.
type foreign struct {
	handMade, stock embedded.Service
	devices         []embedded.Device
	objects         map[*cluster][]*apiserver.Object
}

func (w *world) plantForeign() {
	w.foreign = foreign{
		handMade: w.tailnet.PutService(embedded.Service{Name: "svc:" + handMadeName, Ports: []string{"tcp:22"}, Tags: []string{"tag:k8s"}}),
		stock: w.tailnet.PutService(embedded.Service{
			Name: "svc:" + stockName, Comment: "theirs", Ports: []string{"tcp:443"}, Tags: []string{"tag:k8s"},
			Annotations: map[string]string{ownerAnnotation: `{"ownerRefs":[{"operatorID":"stock"}]}`, "example.com/note": "kept"},
		}),
		devices: []embedded.Device{
			w.tailnet.AddDevice(embedded.Device{Hostname: "laptop"}),
			// It has the name and the tags of one of ours.
			w.tailnet.AddDevice(embedded.Device{Hostname: "blue-0", Tags: []string{"tag:k8s"}}),
		},
		objects: map[*cluster][]*apiserver.Object{},
	}
	// Made in the same seconds as one of ours, that device could not be told from it by anyone.
	w.clock.Skip(30 * time.Second)
	for _, c := range w.clusters {
		secret, other := c.key("Secret", proxyNamespace, "theirs"), c.key("Ingress", "blog", "theirs")
		c.apply(secret, `{"stringData": {"password": "kept"}}`)
		c.apply(other, `{"spec": {"ingressClassName": "nginx", "defaultBackend": {"service": {"name": "backend", "port": {"number": 80}}}}}`)
		w.foreign.objects[c] = []*apiserver.Object{c.server.Get(secret), c.server.Get(other), c.server.Get(c.key("Service", "blog", "backend"))}
	}
}

// checkForeign lets the clusters join the stock operator's service and, as its owners, set its tags and ports.
func (w *world) checkForeign() (err error) {
	if now, _ := w.tailnet.Service(w.foreign.handMade.Name); !reflect.DeepEqual(now, w.foreign.handMade) {
		err = errors.Join(err, fmt.Errorf("the hand-made Tailscale Service became %+v", now))
	}
	if now, _ := w.tailnet.Service(w.foreign.stock.Name); !slices.Contains(owners(now), "stock") ||
		!slices.Equal(now.Addrs, w.foreign.stock.Addrs) || now.Comment != "theirs" || now.Annotations["example.com/note"] != "kept" {
		err = errors.Join(err, fmt.Errorf("the stock operator's Tailscale Service became %+v", now))
	}
	for _, device := range w.foreign.devices {
		if now, _ := w.tailnet.Device(device.NodeID); !reflect.DeepEqual(now, device) {
			err = errors.Join(err, fmt.Errorf("the foreign device %s was changed or deleted", device.Name))
		}
	}
	for _, c := range w.clusters {
		for _, object := range w.foreign.objects[c] {
			if c.server.Get(object.Key()) != object {
				err = errors.Join(err, c.errorf("the foreign %s was changed or deleted", object.Key()))
			}
		}
	}
	return err
}

func owners(service embedded.Service) (ids []string) {
	var annotation struct {
		OwnerRefs []struct{ OperatorID string }
	}
	_ = json.Unmarshal([]byte(service.Annotations[ownerAnnotation]), &annotation) // An unreadable list has no owners.
	for _, owner := range annotation.OwnerRefs {
		ids = append(ids, owner.OperatorID)
	}
	return ids
}

func (c *cluster) owns(service embedded.Service) bool {
	return slices.Contains(owners(service), c.name)
}
