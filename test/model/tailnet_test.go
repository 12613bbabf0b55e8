package model

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
)

var tailnetActions = slices.Concat(
	weighted(4, (*cluster).changeClaim),
	weighted(3, (*cluster).deleteClaim),
	weighted(4, (*cluster).troubleCredentials),
	weighted(2, (*cluster).failAPI),
	[]func(*cluster){(*cluster).deleteRecords, (*cluster).lag, (*cluster).openSync, (*cluster).restart, (*cluster).wait},
)

// Here the groups reach the model's one tailnet through a Tailnet, so its usual checks apply.
func TestHistoriesThroughATailnet(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := &world{ctx: t.Context(), clock: engine.NewClock(), dice: rand.New(rand.NewPCG(seed, 2))}
			defer func() {
				if cause := recover(); cause != nil {
					t.Errorf("%v\n%s", cause, w)
				}
			}()
			w.build()
			for _, c := range w.clusters {
				c.apply(c.key("Tailnet", "", "other"), `{"spec": {"credentials": {"secretName": "oauth"}}}`)
				c.putCredentials("first")
				for _, name := range []string{ingressGroups[0], ingressGroups[1], egressGroup} {
					c.apply(c.key("ProxyGroup", "", name), `{"spec": {"type": %q, "replicas": 1, "tailnet": "other"}}`, groupTypes[name])
				}
				c.create(pick(w, slots))
				c.settle()
			}
			for range 12 {
				c := pick(w, w.clusters)
				pick(w, tailnetActions)(c)
				c.proceed()
			}
			for _, c := range w.clusters {
				c.putCredentials("last")
			}
			w.endFaults()
			w.converge()
			w.checkQuiet()
		})
	}
}

func (c *cluster) putCredentials(clientID string) {
	c.log("store the OAuth client %q", clientID)
	c.apply(c.key("Secret", metav1.NamespaceSystem, "oauth"), `{"stringData": {"client_id": %q, "client_secret": "secret"}}`, clientID)
}

// troubleCredentials rotates, spoils or deletes the Secret, or deletes its copy.
func (c *cluster) troubleCredentials() {
	key := c.key("Secret", metav1.NamespaceSystem, pick(c.world, []string{"oauth", "tailsyncer-tailnet-other"}))
	if c.server.Get(key) == nil || c.oneIn(3) {
		c.putCredentials(pick(c.world, []string{"second", "third", ""}))
		return
	}
	c.delete(key, metav1.DeletePropagationBackground)
}
