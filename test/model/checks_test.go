package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// slowestTimer is longer than a drain, a drift check with its jitter, and any backoff.
const slowestTimer = 20 * time.Minute

// converge lets time pass until the world is as it should be. What one cluster
// does on the tailnet, the other learns at a drift check, so that may take a few.
func (w *world) converge() {
	// A syncer that the API has just refused waits some seconds before it asks again. Until
	// time passes it may answer otherwise than its peer, so the cluster need not rest yet.
	for _, c := range w.clusters {
		c.hurry()
	}
	w.pass(slowestTimer)
	// A restored cluster releases nothing until the original has had its time to answer.
	if slices.ContainsFunc(w.clusters, func(c *cluster) bool { return c.restored }) {
		w.pass(2 * slowestTimer)
		w.pass(time.Minute)
	}
	for range 5 {
		w.outlastRetention()
		writes := w.tailnet.Writes()
		if w.pass(slowestTimer); w.tailnet.Writes() == writes && w.check() == nil {
			return
		}
	}
	w.must(w.check())
}

func (w *world) pass(duration time.Duration) {
	w.clock.Skip(duration)
	for _, c := range w.clusters {
		if !c.hurry() {
			w.must(errors.Join(c.certificates.err, c.errorf("the cluster does not come to rest")))
		}
	}
}

// checkQuiet has every parent synced by processes that remember nothing.
func (w *world) checkQuiet() {
	var err error
	for _, c := range w.clusters {
		c.server.Watch(func(change apiserver.Change) {
			err = errors.Join(err, c.errorf("a further round wrote %s", change.Latest().Key()))
		})
		w.must(c.Start())
	}
	writes := w.tailnet.Writes()
	w.pass(slowestTimer)
	if w.tailnet.Writes() != writes {
		err = errors.Join(err, errors.New("a further round wrote to the tailnet"))
	}
	w.must(err)
}

func (w *world) check() error {
	err := errors.Join(w.checkForeign(), w.checkDevices(), w.checkOwners())
	for _, c := range w.clusters {
		err = errors.Join(err, c.certificates.err, c.checkAddresses(), c.checkCrashes(), c.checkFinalizers(), c.checkNames(),
			c.checkEgress(), c.checkLeftovers())
		for _, failure := range c.Failures() {
			err = errors.Join(err, c.errorf("%w", failure))
		}
	}
	return err
}

func (c *cluster) errorf(format string, args ...any) error {
	return fmt.Errorf(c.name+": "+format, args...)
}

// checkCrashes excuses a proxy whose config a foreground deletion took before it took the Pod.
func (c *cluster) checkCrashes() (err error) {
	crashes, _ := c.Sim().Crashes().(interface{ Unwrap() []error })
	if crashes == nil {
		return nil
	}
	for _, crash := range crashes.Unwrap() {
		if !c.tornDown || !strings.HasSuffix(crash.Error(), "has disappeared") {
			err = errors.Join(err, c.errorf("%w", crash))
		}
	}
	return err
}

func (c *cluster) checkFinalizers() (err error) {
	for _, resource := range c.server.Resources() {
		for _, object := range c.server.Find(resource.Any()) {
			if object.Terminating() {
				err = errors.Join(err, c.errorf("%s is stuck on %v", object.Key(), object.Finalizers))
			}
		}
	}
	for _, s := range slots {
		if object := c.server.Get(c.keyOf(s)); object != nil && c.claims[s].group == "" && len(object.Finalizers) > 0 {
			err = errors.Join(err, c.errorf("%s names no group, but keeps %v", object.Key(), object.Finalizers))
		}
	}
	return err
}

// checkOwners wants a claim behind every Tailscale Service of ours and every owner entry.
func (w *world) checkOwners() (err error) {
	for _, service := range w.tailnet.Services() {
		hostname := strings.TrimPrefix(service.Name, "svc:")
		if len(owners(service)) == 0 && hostname != handMadeName {
			err = errors.Join(err, fmt.Errorf("%s has no owner", service.Name))
		}
		for _, c := range w.clusters {
			if c.settings.Exclusive && c.owns(service) && len(owners(service)) > 1 {
				err = errors.Join(err, c.errorf("%s is shared by %v, and nobody asked for that", service.Name, owners(service)))
			}
			if c.owns(service) && !c.claimed(hostname) {
				err = errors.Join(err, c.errorf("%s was leaked: nothing claims it", service.Name))
			}
		}
	}
	return err
}

// checkNames wants one holder for each claimed name, served if it can be, and a reason for everyone else.
func (c *cluster) checkNames() (err error) {
	holders := map[string]bool{}
	for _, wanted := range c.standingClaims() {
		holds := c.holds(wanted)
		holders[wanted.hostname] = holders[wanted.hostname] || holds
		switch {
		case holds && c.canServe(wanted):
			err = errors.Join(err, c.checkServed(wanted), c.checkPaths(wanted))
		case wanted.style != apiServer && !holds && wanted.shownAddress() != nil:
			err = errors.Join(err, c.errorf("%s shows an address for a name that it does not hold", wanted.object.Key()))
		case wanted.style != apiServer && wanted.object.Annotations["tailsyncer.dev/status"] == "":
			err = errors.Join(err, c.errorf("%s is not served and does not say why", wanted.object.Key()))
		}
	}
	for _, hostname := range slices.Sorted(maps.Keys(holders)) {
		if !holders[hostname] {
			err = errors.Join(err, c.errorf("no claimant holds %s", hostname))
		}
	}
	return err
}

func (c *cluster) checkServed(held standing) (err error) {
	name := "svc:" + held.hostname
	if service, _ := c.tailnet.Service(name); !c.owns(service) {
		err = errors.Join(err, c.errorf("%s holds %s, but the cluster is not among its owners %v", held.object.Key(), name, owners(service)))
	}
	if shown := fmt.Sprint(held.shownAddress()); !strings.Contains(shown, held.fqdn()) {
		err = errors.Join(err,
			c.errorf("%s shows %s, want %s (%s)", held.object.Key(), shown, held.fqdn(), held.object.Annotations["tailsyncer.dev/status"]))
	}
	if held.style != balancer && certificateOf(c.server.Get(c.key("Secret", proxyNamespace, held.fqdn()))) == "" {
		err = errors.Join(err, c.errorf("%s has no certificate", held.object.Key()))
	}
	for _, group := range c.list("ProxyGroup") {
		for _, replica := range c.replicas(group.Name) {
			if want := group.Name == held.group; slices.Contains(replica.advertised, name) != want {
				err = errors.Join(err, c.errorf("%s is for group %s, and replica %s advertises %v", name, held.group, replica.name, replica.advertised))
			}
		}
	}
	return err
}

// checkPaths wants a name to have the paths of just those Ingresses of its namespace that agree with one that it is served for.
func (c *cluster) checkPaths(held standing) error {
	if held.style != ingress {
		return nil
	}
	want := map[string]any{}
	for _, other := range c.standingClaims() {
		agrees := other.group == held.group && cmp.Or(other.tags, "tag:k8s") == cmp.Or(held.tags, "tag:k8s") && other.plainHTTP == held.plainHTTP
		if other.style == ingress && other.namespace == held.namespace && other.hostname == held.hostname && agrees {
			want[other.path()] = int64(other.port)
		}
	}
	want[held.path()] = int64(held.port)
	if got := c.servedPaths(held.hostname); !maps.Equal(got, want) {
		return c.errorf("%s has the paths %v, want %v", held.hostname, got, want)
	}
	return nil
}

func (c *cluster) checkEgress() (err error) {
	want := 0
	for _, s := range slots {
		if object := c.server.Get(c.keyOf(s)); s.style == egress && object != nil && c.claims[s].group != "" {
			want++
			target, _, _ := strings.Cut(object.Annotations["tailsyncer.dev/external-name"], ".")
			if replicas := len(c.replicas(egressGroup)); c.claims[s].group == egressGroup && replicas > 0 && c.endpoints(target) != replicas {
				err = errors.Join(err, c.errorf("%s has %d endpoints, want %d", object.Key(), c.endpoints(target), replicas))
			}
		}
	}
	if got := len(c.list("EgressRoute")); got != want {
		err = errors.Join(err, c.errorf("there are %d EgressRoutes, want %d", got, want))
	}
	return err
}

// checkLeftovers wants a user's object behind everything that was made.
func (c *cluster) checkLeftovers() (err error) {
	left := func(what any) { err = errors.Join(err, c.errorf("%v is left over", what)) }
	for _, service := range c.list("VIPService") {
		if !c.claimed(service.Name) {
			left(service.Key())
		}
	}
	for _, exposure := range c.list("Exposure") {
		if hostname, isOffer := exposure.Field("spec", "offer", "hostname").(string); exposure.Controller() == nil || isOffer &&
			!c.claimed(hostname) {
			left(exposure.Key())
		}
	}
	for _, kind := range []string{"Secret", "ConfigMap", "StatefulSet", "Pod", "Service", "EndpointSlice", "Role", "RoleBinding"} {
		for _, object := range c.list(kind) {
			if object.Namespace == proxyNamespace && (object.Controller() == nil || object.Annotations[keptUntil] != "") &&
				!slices.Contains(c.foreign.objects[c], object) {
				left(object.Key())
			}
		}
	}
	for _, group := range c.list("ProxyGroup") {
		for _, replica := range c.replicas(group.Name) {
			for _, name := range replica.advertised {
				if !c.claimed(strings.TrimPrefix(name, "svc:")) {
					left("the advertisement of " + name + " by " + replica.name)
				}
			}
		}
	}
	return err
}
