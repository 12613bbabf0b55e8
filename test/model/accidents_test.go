package model

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// longestRetention is longer than an address or a certificate is kept.
const longestRetention = 8 * 24 * time.Hour

func (c *cluster) haveAccident() {
	pick(c.world, []func(){c.deleteRecords, c.deleteRecords, c.changePolicy, c.applyAgain, c.replace, c.restore, c.orphanGroup,
		c.cutOff, c.loseBackend})()
}

// deleteRecords deletes one of our own records, or all of a kind.
func (c *cluster) deleteRecords() {
	records := c.list(pick(c.world,
		[]string{"Exposure", "VIPService", "Exposure", "VIPService", "Binder", "EgressRoute", "Shard", "NameList", "Answer", "NameWatch"}))
	if len(records) > 1 && c.oneIn(2) {
		records = []*apiserver.Object{pick(c.world, records)}
	}
	for _, record := range records {
		if record.Field("spec", "phase") == "Retained" {
			c.forfeit(record.Name) // That is the way to release it.
		}
		c.delete(record.Key(), pick(c.world, propagations))
	}
}

// changePolicy forbids a namespace every hostname, or corrects that mistake.
func (c *cluster) changePolicy() {
	key := c.key("ExposurePolicy", "", "mistake")
	if c.server.Get(key) != nil {
		c.delete(key, metav1.DeletePropagationBackground)
		return
	}
	namespace := pick(c.world, slots).namespace
	c.log("forbid %s every hostname", namespace)
	c.apply(key, `{"spec": {"namespaces": [%q], "hostnames": []}}`, namespace)
}

// applyAgain deletes an object, and applies it again as soon as it has gone.
func (c *cluster) applyAgain() {
	s := c.someSlot()
	if c.server.Get(c.keyOf(s)) == nil {
		return
	}
	delete(c.earned, s)
	c.delete(c.keyOf(s), pick(c.world, propagations[:2]))
	if c.settle(); c.server.Get(c.keyOf(s)) == nil {
		c.put("create", c.claims[s])
	}
}

// replace takes the labels, the annotations and the finalizers off an object in one write.
func (c *cluster) replace() {
	s := c.someSlot()
	object := c.server.Get(c.keyOf(s))
	if object == nil {
		return
	}
	c.log("replace %s with one that has no annotations", object.Key())
	wanted := c.claims[s]
	wanted.group = ""
	c.claims[s] = wanted
	delete(c.earned, s)

	draft := object.Draft()
	draft.Labels, draft.Annotations, draft.Finalizers = nil, nil, nil
	_, err := c.server.Update(draft)
	c.must(err)
}

// restore replaces the cluster with a copy under new UIDs, made in any order. A
// backup leaves out what is being deleted, so it is taken of a cluster at rest.
func (c *cluster) restore() {
	if !c.comeToRest() {
		return
	}
	defer c.keepsDevices()()
	c.log("restore the cluster from a backup")
	c.Stop()
	backup := c.ownObjects()
	c.certificates.excuse(func() {
		for _, objects := range [][]*apiserver.Object{c.list("StatefulSet"), c.list("Pod"), backup} {
			c.destroy(objects)
		}
	})
	c.must(c.ReplaceSystemNamespace(c.ctx))

	c.dice.Shuffle(len(backup), func(i, j int) { backup[i], backup[j] = backup[j], backup[i] })
	for _, object := range backup {
		draft := object.Draft()
		draft.ObjectMeta = metav1.ObjectMeta{
			Namespace: draft.Namespace, Name: draft.Name, Labels: draft.Labels, Annotations: draft.Annotations, Finalizers: draft.Finalizers,
		}
		delete(draft.Body, "status")
		fresh, err := apiserver.NewObject(object.Resource, draft.Fields())
		c.must(err)
		// A backup has what kubectl last applied, by which a later apply removes a field.
		fresh.InheritApplied(object, "user")
		_, err = c.server.Create(fresh)
		c.must(err)
	}
	c.restored = true
	c.start()
	c.proceed()
	c.comeToRest()
}

// orphanGroup deletes a group with --cascade=orphan, and applies it again.
func (c *cluster) orphanGroup() {
	if !c.comeToRest() || len(c.list("ProxyGroup")) == 0 {
		return
	}
	group := pick(c.world, c.list("ProxyGroup"))
	replicas := len(c.replicas(group.Name))
	defer c.keepsDevices()()
	c.delete(group.Key(), metav1.DeletePropagationOrphan)
	c.proceed()
	if c.comeToRest(); c.server.Get(group.Key()) != nil {
		c.must(c.errorf("%s does not go", group.Key()))
	}
	c.putGroup(group.Name, replicas)
	c.proceed()
	c.comeToRest()
}

// cutOff restarts a proxy while it cannot reach the control server.
func (c *cluster) cutOff() {
	if !c.comeToRest() || len(c.list("Pod")) == 0 {
		return
	}
	pod := pick(c.world, c.list("Pod"))
	defer c.keepsDevices()()
	c.log("%s loses the control server for 20s", pod.Name)
	c.Sim().CutOff(pod.Name, true)
	c.delete(pod.Key(), metav1.DeletePropagationBackground)
	c.proceed()
	c.comeToRest()
	c.clock.Skip(20 * time.Second)
	c.hurry()
	c.Sim().CutOff(pod.Name, false)
	c.hurry()
}

// loseBackend deletes the backend of an Ingress that has turned invalid, and then mends both.
func (c *cluster) loseBackend() {
	s := slot{ingress, "shop", "web"}
	good, backend := c.claims[s], c.server.Get(c.key("Service", s.namespace, "backend"))
	if object := c.server.Get(c.keyOf(s)); object == nil || object.Terminating() || !c.comeToRest() {
		return
	}
	invalid := good
	invalid.tags = "not a tag"
	c.put("spoil", invalid)
	c.proceed()
	c.delete(backend.Key(), metav1.DeletePropagationBackground)
	if c.proceed(); c.comeToRest() {
		for _, config := range c.list("ConfigMap") {
			encoded, _ := config.Field("binaryData", "serve-config.json").(string)
			served, _ := base64.StdEncoding.DecodeString(encoded)
			if freed := fmt.Sprint(backend.Field("spec", "clusterIP"), ":"); strings.Contains(string(served), freed) {
				c.must(c.errorf("%s still sends traffic to %s", config.Key(), freed))
			}
		}
	}
	c.apply(backend.Key(), backendManifest)
	c.put("mend", good)
}

// comeToRest ends the cluster's own faults. It reports whether all its work then gets done.
func (c *cluster) comeToRest() bool {
	if c.flush(); c.Metacontroller() == nil {
		c.start()
	}
	c.log("come to rest")
	return c.hurry() && len(c.Failures()) == 0 && c.checkFinalizers() == nil
}

// keepsDevices returns a check that each replica is still the device that it is now.
func (c *cluster) keepsDevices() (check func()) {
	before := map[string][]replica{}
	for _, group := range c.list("ProxyGroup") {
		before[group.Name] = c.replicas(group.Name)
		for i, was := range before[group.Name] {
			if _, exists := c.tailnet.Device(was.deviceID); !exists {
				before[group.Name][i].deviceID = "" // An administrator has deleted it.
			}
		}
	}
	return func() {
		for group, replicas := range before {
			for i, now := range c.replicas(group) {
				was := replicas[i].deviceID
				if _, exists := c.tailnet.Device(was); was != "" && (!exists || now.deviceID != was) {
					c.must(c.errorf("%s lost its device %s", now.name, was))
				}
			}
		}
	}
}

// ownObjects returns what a backup holds, but for the objects of others.
func (c *cluster) ownObjects() (objects []*apiserver.Object) {
	for _, resource := range c.server.Resources() {
		if !slices.Contains([]string{"Namespace", "Pod", "Event"}, resource.Kind) {
			objects = append(objects, c.server.Find(resource.Any())...)
		}
	}
	return slices.DeleteFunc(objects, func(object *apiserver.Object) bool { return slices.Contains(c.foreign.objects[c], object) })
}

func (c *cluster) destroy(objects []*apiserver.Object) {
	for _, object := range objects {
		if live := c.server.Get(object.Key()); live != nil {
			draft := live.Draft()
			draft.Finalizers = nil
			_, err := c.server.Update(draft)
			c.must(errors.Join(err, c.server.Delete(object.Key(), metav1.DeleteOptions{GracePeriodSeconds: new(int64)})))
		}
	}
	c.must(c.StepKubernetes(c.ctx))
}

// correctMistakes lifts the policy.
func (c *cluster) correctMistakes() {
	if len(c.list("ExposurePolicy")) > 0 {
		c.changePolicy()
	}
}

// awaitsNewName reports whether the holder of a VIPService asks for another hostname, which has no address for it.
func (c *cluster) awaitsNewName(old *apiserver.Object) bool {
	return slices.ContainsFunc(c.standingClaims(), func(s standing) bool {
		service, _ := c.tailnet.Service("svc:" + s.hostname)
		return old.Field("spec", "holder", "uid") == string(s.object.UID) && s.hostname != old.Name && (!c.holds(s) || !c.owns(service))
	})
}

// outlastRetention lets all that is kept expire: first addresses, then their certificates.
// Only a restore, or a rename that is not granted, excuses an address that nobody asks for.
func (w *world) outlastRetention() {
	for range 2 {
		kept := false
		for _, c := range w.clusters {
			for _, service := range c.list("VIPService") {
				if service.Field("spec", "phase") == "Retained" && !service.Terminating() {
					if kept = true; !c.restored && !c.awaitsNewName(service) {
						w.must(c.errorf("%s is retained, though its holder gave it up or could have it", service.Key()))
					}
				}
			}
			kept = kept || slices.ContainsFunc(c.list("Secret"), func(secret *apiserver.Object) bool { return secret.Annotations[keptUntil] != "" })
		}
		if kept {
			w.record("%v pass", longestRetention)
			w.pass(longestRetention)
			w.pass(slowestTimer)
		}
	}
}
