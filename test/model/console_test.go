package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

// squatters are what an administrator has put in the way of the clusters' names.
type squatters struct {
	services []string
	devices  []string
}

// useConsole is an administrator at work on one of the clusters' names.
func (c *cluster) useConsole() {
	hostname := pick(c.world, []string{"one", "two", "three"})
	name := "svc:" + hostname
	service, exists := c.tailnet.Service(name)
	switch act := pick(c.world, []string{"delete", "re-create", "erase the owners of", "give a device the name of"}); {
	case act == "delete":
		c.tailnet.DeleteService(name)
	case act == "re-create":
		c.tailnet.DeleteService(name)
		c.tailnet.PutService(embedded.Service{Name: name, Ports: []string{"tcp:22"}})
		c.squatters.services = append(c.squatters.services, name)
	case act == "give a device the name of":
		c.tailnet.DeleteService(name)
		c.squatters.devices = append(c.squatters.devices, c.tailnet.AddDevice(embedded.Device{Hostname: hostname}).NodeID)
	case exists && c.everyOwnerKnows(service):
		service.Annotations = nil
		c.tailnet.PutService(service)
		c.squatters.services = append(c.squatters.services, name)
	default:
		return
	}
	now, _ := c.tailnet.Service(name)
	if !slices.Equal(now.Addrs, service.Addrs) {
		c.forfeitEverywhere(hostname)
	}
	c.record("in the console, %s goes from %v %v to %v %v", name, service.Addrs, owners(service), now.Addrs, owners(now))
}

// everyOwnerKnows reports whether the clusters' statuses have just the service's
// owners. They are all that an erased list can be put back from.
func (w *world) everyOwnerKnows(service embedded.Service) bool {
	return !slices.ContainsFunc(w.clusters, func(c *cluster) bool {
		others := slices.DeleteFunc(owners(service), func(id string) bool { return id == c.name })
		return c.owns(service) != c.knows(service) || c.knows(service) && c.recorded(service, "coOwners") != fmt.Sprint(others)
	})
}

func (c *cluster) knows(service embedded.Service) bool {
	return c.recorded(service, "addresses") == fmt.Sprint(service.Addrs)
}

// recorded prints a list in the status of a service's VIPService.
func (c *cluster) recorded(service embedded.Service, field string) string {
	var list []any
	if record := c.server.Get(c.key("VIPService", "", strings.TrimPrefix(service.Name, "svc:"))); record != nil {
		list, _ = record.Field("status", field).([]any)
	}
	return fmt.Sprint(list)
}

// clearSquatters is the administrator doing as the reasons say, once the clusters
// have had time to repair what they can prove to be theirs.
func (w *world) clearSquatters() {
	if len(w.squatters.services) > 0 {
		w.pass(slowestTimer)
	}
	for _, name := range w.squatters.services {
		if service, exists := w.tailnet.Service(name); exists && len(owners(service)) == 0 {
			for _, c := range w.clusters {
				if c.knows(service) && c.claimed(strings.TrimPrefix(name, "svc:")) {
					w.must(c.errorf("%s has the known address, but its owners were not put back", name))
				}
			}
			w.tailnet.DeleteService(name)
			w.forfeitEverywhere(strings.TrimPrefix(name, "svc:"))
		}
	}
	for _, id := range w.squatters.devices {
		w.tailnet.DeleteDevice(id)
	}
}
