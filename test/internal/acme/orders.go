package acme

import (
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/letsencrypt/pebble/v2/acme"
	"github.com/letsencrypt/pebble/v2/core"
)

const day = 24 * time.Hour

// Orders counts the orders that have been placed for a name, finalized or not.
func (a *Authority) Orders(name string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.orders[name]
}

// Issued counts the orders that have been finalized for a name.
func (a *Authority) Issued(name string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.issued[name]
}

// AgeNext has a name's next certificate issued with only ten days left of
// ninety, which makes it due for renewal.
func (a *Authority) AgeNext(name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.aged[name] = true
}

// following sees each order as it is placed, polled and finalized.
func (a *Authority) following(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if order := a.store.GetOrderByID(strings.TrimPrefix(r.URL.Path, "/finalize-order/")); order != nil {
			// Tailscale's client polls the order at this address, which Let's Encrypt gives and Pebble does not.
			w.Header().Set("Location", "https://"+r.Host+"/my-order/"+order.ID)
			a.finalize(order)
		}
		if order := a.store.GetOrderByID(strings.TrimPrefix(r.URL.Path, "/my-order/")); order != nil {
			awaitProgress(order)
		}
		next.ServeHTTP(w, r)
		if order := a.store.GetOrderByID(path.Base(w.Header().Get("Location"))); order != nil && r.URL.Path == "/order-plz" {
			a.mu.Lock()
			defer a.mu.Unlock()
			a.orders[order.Identifiers[0].Value]++
		}
	})
}

// awaitProgress holds a poll until there is news. Pebble needs only milliseconds,
// and a client that asks too early sleeps for a second, which would swamp a measurement.
func awaitProgress(order *core.Order) {
	for range 200 {
		if status, _ := order.GetStatus(); status != acme.StatusPending && status != acme.StatusProcessing {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (a *Authority) finalize(order *core.Order) {
	a.mu.Lock()
	defer a.mu.Unlock()
	order.Lock()
	defer order.Unlock()
	name := order.Identifiers[0].Value
	a.issued[name]++

	// Let's Encrypt backdates by an hour. A request that waited for the certificate
	// checks it against the time of its own arrival, and would order another.
	start := time.Now().Add(-time.Hour)
	if a.aged[name] {
		start = start.Add(-80 * day)
		delete(a.aged, name)
	}
	order.NotBefore, order.NotAfter = start.Format(time.RFC3339), start.Add(90*day).Format(time.RFC3339)
}
