package model

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// ownProxies is a history of one cluster with the default settings. It has the
// faults of the other histories, and objects that come, go, and join or leave a group.
type ownProxies struct {
	*cluster
	// devices are those that no accident may cost, by their holders.
	devices map[slot]string
}

// ownSlots have a hostname each, so that the tailnet has none to number.
var ownSlots = map[slot]string{{ingress, "blog", "web"}: "one", {balancer, "blog", "db"}: "two", {egress, "shop", "far"}: "shop-far"}

// groupDevices is how many devices the groups have.
const groupDevices = 2

func TestEveryHistoryOfDedicatedProxiesEndsInWhatWasAskedFor(t *testing.T) {
	devices := 0
	checkOwnProxies(t, func(o ownProxies, steps []uint64) {
		o.play(steps)
		devices += len(o.tailnet.Devices()) - groupDevices
	})
	if devices == 0 {
		t.Error("no history ended with a dedicated proxy, and so they show nothing")
	}
}

// checkOwnProxies hands each history a new cluster, and a seed for each step.
func checkOwnProxies(t *testing.T, history func(o ownProxies, steps []uint64)) {
	rapid.Check(t, func(t *rapid.T) {
		var steps []uint64
		t.Repeat(map[string]func(*rapid.T){"step": func(t *rapid.T) { steps = append(steps, seed.Draw(t, "seed")) }})
		w := &world{ctx: t.Context(), clock: engine.NewClock()}
		if err := w.attempt(func() { history(newOwnProxies(w), steps) }); err != nil {
			t.Logf("the history:\n%s", w)
			t.Fatal(err)
		}
	})
}

func newOwnProxies(w *world) ownProxies {
	w.tailnet = embedded.New(embedded.Options{Now: w.clock.Now})
	w.tailnet.Inject(w.inject)
	o := ownProxies{w.addCluster("east", settings.Default()), map[slot]string{}}
	o.putGroup(emptyGroup, 0)
	o.putGroup(ingressGroups[0], 1)
	o.putGroup(egressGroup, 1)
	o.put("create", claim{slot: slots[0], hostname: ownSlots[slots[0]], port: 80})
	o.settleAndEarn()
	return o
}

func (o ownProxies) play(steps []uint64, further ...func()) {
	actions := append([]func(){
		o.change, o.change, o.change, o.change, o.remove, o.loseRecord, o.loseRecord, o.loseProxy, o.settleAndEarn,
		o.lag, o.lagProxies, o.openSync, o.restart, o.failAPI, o.wait,
		o.mistypeFlag, o.moveNowhere, o.addRival, o.deleteOwnDevice,
	}, further...)
	checkRival := o.watchRival()
	for _, seed := range steps {
		o.dice = rand.New(rand.NewPCG(seed, 1))
		pick(o.world, actions)()
		o.proceed()
	}
	o.endFaults()
	o.pass(slowestTimer)
	o.must(checkRival())
	o.removeRival()
	for range 3 {
		o.pass(slowestTimer)
	}
	o.must(o.check())
	o.checkQuiet()
}

func (o ownProxies) someOwnSlot() slot {
	return pick(o.world, slices.DeleteFunc(slices.Clone(slots), func(s slot) bool { return ownSlots[s] == "" }))
}

func (o ownProxies) change() {
	s := o.someOwnSlot()
	wanted := claim{slot: s, hostname: ownSlots[s], port: o.between(80, 81), tags: pick(o.world, []string{"tag:k8s", "tag:other"})}
	if o.oneIn(3) {
		delete(o.devices, s)
		if wanted.group = ingressGroups[0]; s.style == egress {
			wanted.group = egressGroup
		}
	}
	o.put("apply", wanted)
}

func (o ownProxies) remove() {
	if s := o.someOwnSlot(); o.server.Get(o.keyOf(s)) != nil {
		if delete(o.devices, s); s == slots[0] {
			o.removeRival()
		}
		o.delete(o.keyOf(s), pick(o.world, propagations))
	}
}

// loseRecord deletes something that must come back, with the same device.
func (o ownProxies) loseRecord() {
	if objects := o.list(pick(o.world, []string{"Exposure", "StatefulSet", "Pod", "Role"})); len(objects) > 0 {
		o.delete(pick(o.world, objects).Key(), metav1.DeletePropagationBackground)
	}
}

// loseProxy lets the cluster rest afterwards. If the holder went before its
// DedicatedProxy was back, nothing would be left to delete the device.
func (o ownProxies) loseProxy() {
	if o.flush(); o.Metacontroller() == nil || len(o.faults) > 0 || !o.hurry() || len(o.list("DedicatedProxy")) == 0 {
		return
	}
	key := pick(o.world, o.list("DedicatedProxy")).Key()
	if o.oneIn(2) {
		for _, exposure := range o.list("Exposure") {
			o.delete(exposure.Key(), metav1.DeletePropagationBackground)
		}
		o.rounds(o.between(0, 2))
	}
	o.delete(key, metav1.DeletePropagationBackground)
	o.pass(slowestTimer)
}

func (o ownProxies) lagProxies() { o.lagKind("DedicatedProxy") }

func (o ownProxies) settleAndEarn() {
	o.flush()
	if o.log("settle"); !o.hurry() || o.Metacontroller() == nil {
		return
	}
	for s := range ownSlots {
		if id := o.deviceOf(s); id != "" && o.wantsDevice(s) && o.devices[s] == "" {
			o.devices[s] = id
		}
	}
}

func (o ownProxies) wantsDevice(s slot) bool {
	object := o.server.Get(o.keyOf(s))
	return object != nil && object.DeletionTimestamp == nil && o.claims[s].group == ""
}

// deviceOf returns the ID of the device of an object's proxy, if that is ready.
func (o ownProxies) deviceOf(s slot) string {
	source := o.server.Get(o.keyOf(s))
	if source == nil || !slices.ContainsFunc(o.list("DedicatedProxy"), func(proxy *apiserver.Object) bool {
		return proxy.Field("spec", "holder", "uid") == string(source.UID) && proxy.Field("status", "podIPs") != nil &&
			proxy.DeletionTimestamp == nil
	}) {
		return ""
	}
	for _, device := range o.tailnet.Devices() {
		if device.Name == ownSlots[s]+"."+embedded.DefaultSuffix {
			return device.NodeID
		}
	}
	return ""
}

func (o ownProxies) check() error {
	err := o.checkCrashes()
	want := map[string]int{"devices": groupDevices, "Tailscale Services": 0, "DedicatedProxy": 0, "Exposure": 0}
	for _, s := range slots {
		object := o.server.Get(o.keyOf(s))
		if object == nil {
			continue
		}
		want["Exposure"]++
		if object.DeletionTimestamp != nil || len(object.Finalizers) != 1 || object.Labels["tailsyncer.dev/marked"] == "" {
			err = errors.Join(err, o.errorf("%s has the finalizers %v and the labels %v", object.Key(), object.Finalizers, object.Labels))
		}
		switch id := o.deviceOf(s); {
		case o.wantsDevice(s):
			want["devices"]++
			want["DedicatedProxy"]++
			if id == "" || (o.devices[s] != "" && o.devices[s] != id) {
				err = errors.Join(err, o.errorf("%s has the device %q, and had %q", object.Key(), id, o.devices[s]))
			}
		case s.style != egress:
			want["Tailscale Services"]++
		}
	}
	got := map[string]int{
		"devices": len(o.tailnet.Devices()), "Tailscale Services": len(o.tailnet.Services()),
		"DedicatedProxy": len(o.list("DedicatedProxy")), "Exposure": len(o.list("Exposure")),
	}
	if !maps.Equal(got, want) {
		err = errors.Join(err, o.errorf("there are %v, want %v", got, want))
	}
	return err
}
