package model

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// typos are mistakes in the syncer's flags.
var typos = []struct {
	flag string
	make func(*settings.Settings)
}{
	{"--ingress-class", func(s *settings.Settings) { s.IngressClass = "typo" }},
	{"--ingress-class", func(s *settings.Settings) { s.IngressClass = "typo" }},
	{"--ungrouped", func(s *settings.Settings) { s.Ungrouped = settings.UngroupedIgnore }},
	{"--max-claims-per-namespace", func(s *settings.Settings) { s.MaxClaimsPerNamespace, s.MaxDedicatedPerNamespace = 1, 0 }},
	{"--default-proxy-class", func(s *settings.Settings) { s.DefaultProxyClass = "typo" }},
}

// mistypeFlag runs the syncer with a wrong flag for a while. That is no act of any holder, and so forfeits nothing.
func (c *cluster) mistypeFlag() {
	typo, wrong := pick(c.world, typos), c.settings
	typo.make(&wrong)
	c.log("restart with a wrong %s", typo.flag)
	c.open, c.lagging = nil, nil
	c.must(c.Reconfigure(wrong))
	if c.rounds(c.between(1, 4)); c.oneIn(2) {
		c.hurry()
		c.clock.Skip(time.Minute)
		c.hurry()
	}
	c.log("restart with the right flags")
	c.must(c.Reconfigure(c.settings))
}

// deleteDevice is an administrator who deletes the device of a group's or a Connector's replica in the console.
func (c *cluster) deleteDevice() {
	var ids []string
	for _, group := range c.list("ProxyGroup") {
		for _, replica := range c.replicas(group.Name) {
			ids = append(ids, replica.deviceID)
		}
	}
	for _, connector := range c.list("Connector") {
		ids = append(ids, c.setDevices(connector)...)
	}
	if ids = slices.DeleteFunc(ids, func(id string) bool { return id == "" }); len(ids) > 0 {
		id := pick(c.world, ids)
		c.log("in the console, the device %s is deleted", id)
		c.tailnet.DeleteDevice(id)
	}
}

// deleteOwnDevice is deleteDevice for a dedicated proxy, which must come back under its name.
func (o ownProxies) deleteOwnDevice() {
	s := o.someOwnSlot()
	if id := o.deviceOf(s); id != "" {
		o.log("in the console, the device %s is deleted", id)
		delete(o.devices, s)
		o.tailnet.DeleteDevice(id)
	}
}

// moveNowhere names a group that cannot serve, and takes the edit back. The device must stay.
func (o ownProxies) moveNowhere() {
	s := o.someOwnSlot()
	if !o.wantsDevice(s) {
		return
	}
	good, wrong := o.claims[s], o.claims[s]
	wrong.group = pick(o.world, []string{"missing", emptyGroup})
	o.put("apply", wrong)
	o.proceed()
	o.hurry()
	o.put("take back", good)
}

// emptyGroup is an ingress group with no replica.
const emptyGroup = "blue"

// rival is an Ingress of another namespace that wants the hostname of the first slot.
var rival = claim{slot: slot{ingress, "shop", "web"}, hostname: ownSlots[slots[0]], group: ingressGroups[0], port: 80}

// addRival waits until the first slot has its name. From then on it must keep it, wherever it moves.
func (o ownProxies) addRival() {
	holder := o.server.Get(o.keyOf(slots[0]))
	if holder == nil || holder.Terminating() || !o.comeToRest() || holder.Field("status", "loadBalancer", "ingress") == nil {
		return
	}
	o.put("create", rival)
}

func (o ownProxies) removeRival() {
	if o.server.Get(o.keyOf(rival.slot)) != nil {
		o.delete(o.keyOf(rival.slot), metav1.DeletePropagationBackground)
	}
}

// watchRival returns a check that the rival was never granted the name while it existed.
func (o ownProxies) watchRival() (check func() error) {
	var err error
	o.server.Watch(func(change apiserver.Change) {
		object, now := o.server.Get(o.keyOf(rival.slot)), change.New
		if object != nil && !object.Terminating() && now != nil && now.Resource.Kind == "VIPService" &&
			now.Field("spec", "phase") == "Bound" && now.Field("spec", "holder", "uid") == string(object.UID) {
			err = o.errorf("the rival took the hostname %s from its holder", rival.hostname)
		}
	})
	return func() error { return err }
}
