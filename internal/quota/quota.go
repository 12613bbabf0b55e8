// Package quota counts certificates against Let's Encrypt's limits, which a tailnet
// meets long before any limit of ours. It does no I/O.
//
// The proxies order the certificates, and tell nobody of a refusal. So the count is
// of those that were seen to arrive in this cluster. The authority's is higher if
// other clusters or devices of the tailnet order some too.
package quota

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// Week is the longest time for which an order counts.
const Week = 7 * 24 * time.Hour

// Order is one new certificate. Renewals are not limited, and are no orders.
type Order struct {
	// FQDN is the name in the certificate.
	FQDN string
	// At is when the certificate was issued or, until then, when it was first wanted.
	At time.Time
	// OwnAccount says that a dedicated proxy makes an ACME account for it.
	OwnAccount bool
}

// Compare puts orders in the order of time.
func Compare(a, b Order) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.FQDN, b.FQDN)) }

// Limit allows Count orders at once, and gives them back one by one over a Period.
type Limit struct {
	Count  int
	Period time.Duration
	// What says what is counted, in words that a Usage's Key completes.
	What string
	// Problem is for an object whose certificate has to wait.
	Problem *v1alpha1.Problem
	// Advice is for an administrator who is about to meet the limit.
	Advice string
	// key returns whose count an order is in, or "" if it is in none.
	key func(Order) string
}

// Limits are those that Let's Encrypt publishes.
var Limits = []*Limit{
	{
		Count: 5, Period: Week, What: "certificates for", key: func(order Order) string { return order.FQDN },
		Problem: v1alpha1.Problemf(reasons.CertificateLimit, "this name has had the 5 certificates that Let's Encrypt allows it in a week, "+
			"and gets the next within 34 hours; wait, or choose another hostname"),
		Advice: "Keep the object rather than make it again, or name a ProxyGroup, which keeps a deleted name's certificate.",
	},
	{
		Count: 50, Period: Week, What: "new certificates under", key: func(order Order) string { return suffix(order.FQDN) },
		Problem: v1alpha1.Problemf(reasons.CertificateLimit, "Let's Encrypt gives a tailnet 50 new certificates a week, "+
			"and this one is past them. Such names get theirs one every 3.4 hours, which can take days; "+
			"wait, serve it over plain HTTP, or make it a path of another name"),
		Advice: "Add names over several days, serve some as paths or over plain HTTP, and test with useLetsEncryptStagingEnvironment.",
	},
	{
		Count: 10, Period: 3 * time.Hour, What: "new ACME accounts for", key: accountKey,
		Problem: v1alpha1.Problemf(reasons.AccountLimit, "each dedicated Ingress makes an ACME account, and Let's Encrypt allows "+
			"an address 10 in 3 hours. This one is past them, so HTTPS may fail until its turn, one every 18 minutes; "+
			"wait, or name a ProxyGroup"),
		Advice: "Add dedicated Ingresses a few at a time, or name a ProxyGroup, whose names share one account.",
	},
}

func suffix(fqdn string) string {
	_, suffix, _ := strings.Cut(fqdn, ".")
	return suffix
}

// accountKey takes all Pods to reach the internet from one address, as they do behind a NAT gateway.
func accountKey(order Order) string {
	if order.OwnAccount {
		return "this cluster"
	}
	return ""
}

// Usage is how one tailnet, name or cluster stands against a limit.
type Usage struct {
	*Limit
	// Key is the tailnet's suffix, the name, or the cluster.
	Key string
	// Issued and Waiting count the orders of the last Period, and those that are still open.
	Issued, Waiting int
	// Late has the open orders that are past the limit, and when each gets its turn.
	Late map[Order]time.Time

	// restored is when all of the limit will be available again.
	restored time.Time
	// higher says that more was issued than the limit allows. It was raised, or the authority is another.
	higher bool
}

func (u *Usage) String() string {
	period := "a week"
	if u.Period != Week {
		period = fmt.Sprintf("%.0f hours", u.Period.Hours())
	}
	return fmt.Sprintf("Let's Encrypt allows %d %s %s in %s; %d were ordered and %d are wanted",
		u.Count, u.What, u.Key, period, u.Issued, u.Waiting)
}

// Used returns how much of the limit is not available at a time.
func (u *Usage) Used(now time.Time) int {
	return max(int(math.Ceil(float64(u.restored.Sub(now))/float64(u.interval()))), 0)
}

func (l *Limit) interval() time.Duration { return l.Period / time.Duration(l.Count) }

// take counts an order, and returns when the limit allows it.
func (u *Usage) take(order Order) time.Time {
	if order.At.After(u.restored) {
		u.restored = order.At
	}
	u.restored = u.restored.Add(u.interval())
	return u.restored.Add(-u.Period)
}

// Count returns the usage of every limit that applies to some order. The waiting ones take their turns as they are listed.
func Count(issued, waiting []Order, now time.Time) []*Usage {
	var all []*Usage
	issued = slices.SortedFunc(slices.Values(issued), Compare)
	for _, limit := range Limits {
		byKey := map[string]*Usage{"": {Limit: limit, Late: map[Order]time.Time{}}}
		usageOf := func(order Order) *Usage {
			key := limit.key(order)
			if byKey[key] == nil {
				byKey[key] = &Usage{Limit: limit, Key: key, Late: map[Order]time.Time{}}
				all = append(all, byKey[key])
			}
			return byKey[key]
		}
		for _, order := range issued {
			usage := usageOf(order)
			// One order of slack covers the delay with which each was seen.
			usage.higher = usage.take(order).Sub(order.At) > limit.interval() || usage.higher
			if now.Sub(order.At) < limit.Period {
				usage.Issued++
			}
		}
		for _, order := range waiting {
			usage := usageOf(order)
			usage.Waiting++
			if turn := usage.take(order); turn.After(now) {
				usage.Late[order] = turn
			}
		}
	}
	return slices.DeleteFunc(all, func(usage *Usage) bool { return usage.higher })
}
