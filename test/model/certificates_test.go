package model

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

const (
	namespaceLabel = "tailscale.com/parent-resource-ns"
	keptUntil      = "tailsyncer.dev/kept-until"
)

// certificateWatch sees every write, because a wiped certificate is issued
// again and leaves no trace in the end state.
type certificateWatch struct {
	*cluster
	// askedBy has the namespaces that have ever asked for each hostname.
	askedBy map[string][]string
	// excused is set while an administrator deletes Secrets.
	excused bool
	err     error
}

func watchCertificates(c *cluster) *certificateWatch {
	watch := &certificateWatch{cluster: c, askedBy: map[string][]string{}}
	c.server.Watch(watch.observe)
	return watch
}

func (w *certificateWatch) excuse(act func()) {
	w.excused = true
	act()
	w.excused = false
}

func (w *certificateWatch) observe(change apiserver.Change) {
	before := certificateOf(change.Old)
	switch {
	case w.err != nil || before == "" || w.excused:
	case change.New == nil && !w.mayGo(change.Old):
		w.err = w.errorf("the certificate in %s was lost", change.Old.Key())
	case change.New == nil:
	case certificateOf(change.New) != before:
		w.err = w.errorf("the certificate in %s was overwritten", change.Old.Key())
	case change.New.Labels[namespaceLabel] != change.Old.Labels[namespaceLabel]:
		w.err = w.errorf("the certificate in %s passed to another namespace", change.Old.Key())
	}
}

// mayGo allows for a certificate whose time is up, and for one whose name another namespace may have won.
func (w *certificateWatch) mayGo(secret *apiserver.Object) bool {
	hostname, _, _ := strings.Cut(secret.Name, ".")
	namespace := secret.Labels[namespaceLabel]
	for s, earned := range w.earned {
		if earned.hostname == hostname && s.namespace == namespace {
			return false
		}
	}
	until, err := time.Parse(time.RFC3339, secret.Annotations[keptUntil])
	return err == nil && !w.clock.Now().Before(until) ||
		slices.ContainsFunc(w.askedBy[hostname], func(other string) bool { return other != namespace })
}

func certificateOf(secret *apiserver.Object) string {
	if secret == nil {
		return ""
	}
	certificate, _ := secret.Field("data", "tls.crt").(string)
	return certificate
}

// earning is a hostname that an object was served with, and has asked for ever since.
type earning struct {
	hostname  string
	addresses []string
}

// noteServed is for a cluster at rest, in which no earlier withdrawal is still on its way.
func (c *cluster) noteServed() {
	for _, held := range c.standingClaims() {
		service, _ := c.tailnet.Service("svc:" + held.hostname)
		if _, noted := c.earned[held.slot]; !noted && held.style != apiServer && c.holds(held) && c.owns(service) {
			c.earned[held.slot] = earning{held.hostname, service.Addrs}
		}
	}
}

// forfeit notes that an administrator has given a hostname's address up.
func (c *cluster) forfeit(hostname string) {
	maps.DeleteFunc(c.earned, func(_ slot, earned earning) bool { return earned.hostname == hostname })
}

func (w *world) forfeitEverywhere(hostname string) {
	for _, c := range w.clusters {
		c.forfeit(hostname)
	}
}

func (c *cluster) checkAddresses() (err error) {
	for _, s := range slots {
		earned, found := c.earned[s]
		if service, _ := c.tailnet.Service("svc:" + earned.hostname); found && !slices.Equal(service.Addrs, earned.addresses) {
			err = errors.Join(err, c.errorf("%s had the addresses %v, and has %v", c.keyOf(s), earned.addresses, service.Addrs))
		}
	}
	return err
}
