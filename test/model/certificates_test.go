package model

import (
	"errors"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// certificateWatch sees every write, because a wiped certificate is issued
// again and leaves no trace in the end state.
type certificateWatch struct {
	*cluster
	// earned has the certificate of each Ingress that was served with one and has claimed the name ever since.
	earned map[slot]string
	err    error
}

func watchCertificates(c *cluster) *certificateWatch {
	watch := &certificateWatch{cluster: c, earned: map[slot]string{}}
	c.server.Watch(watch.observe)
	return watch
}

// interrupt notes that an object gave up its name, however briefly.
func (w *certificateWatch) interrupt(s slot) { delete(w.earned, s) }

// noteServed is for a cluster at rest, in which no earlier withdrawal is still on its way.
func (w *certificateWatch) noteServed() {
	for _, held := range w.standingClaims() {
		secret := w.server.Get(w.key("Secret", proxyNamespace, held.fqdn()))
		if held.style == ingress && w.holds(held) && certificateOf(secret) != "" {
			w.earned[held.slot] = secret.Name
		}
	}
}

func (w *certificateWatch) observe(change apiserver.Change) {
	before := certificateOf(change.Old)
	if w.err != nil || before == "" || certificateOf(change.New) == before {
		return
	}
	if change.New != nil {
		w.err = errors.Join(w.err, w.errorf("the certificate in %s was overwritten", change.Old.Key()))
	}
	for _, s := range slots {
		if w.earned[s] == change.Old.Name {
			w.err = errors.Join(w.err, w.errorf("%s lost its certificate while it claimed the name", w.keyOf(s)))
		}
	}
}

func certificateOf(secret *apiserver.Object) string {
	if secret == nil {
		return ""
	}
	certificate, _ := secret.Field("data", "tls.crt").(string)
	return certificate
}
