package ingressconfig

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// Budget is how many bytes of [Cost] a group can hold. A ConfigMap holds 1 MiB, and
// so does the state Secret, in which a proxy keeps a copy of both files beside its keys.
const Budget = 992 << 10

// NamespaceBudget is how many bytes of config a namespace may have, given its cap on claims.
// It keeps a few huge claims from filling a group that others use.
func NamespaceBudget(maxClaims int) int {
	const averageClaimBytes = 256
	return max(maxClaims*averageClaimBytes, v1alpha1.MaxClaimBytes)
}

// longestAddresses stand in for those that the tailnet has yet to assign.
var longestAddresses = []string{"100.255.255.255", "fd7a:115c:a1e0:ffff:ffff:ffff:ffff:ffff"}

// longestRoutedAddresses are within the range for which the router has sockets.
var longestRoutedAddresses = []string{"100.127.255.255"}

// Cost returns the most bytes that a name can take in a group's files, in its
// replicas' lists of advertised names, and in its routers' Secret, certificates apart.
func Cost(spec *v1alpha1.VIPServiceSpec) int {
	served := v1alpha1.VIPService{Spec: *spec}
	served.Name = spec.Offer.Hostname
	served.Status.Addresses = longestAddresses
	served.Status.Certificate = &v1alpha1.Certificate{State: v1alpha1.CertificateIssued}
	if spec.Offer.UsesRouter() {
		served.Status.Addresses = longestRoutedAddresses
	}
	for _, route := range spec.Offer.AllRoutes() {
		if route.Lookup != "" {
			mak.Set(&served.Status.Lookups, route.Lookup, math.MaxUint16)
		}
	}
	return newEntry(new(NameOf(&served, "")), Group{}).cost(served.Name)
}

func (e entry) cost(hostname string) int {
	if e.serve.JSON() == nil && e.translation == nil && e.routed == nil {
		return 0
	}
	const punctuation = len(`"":,`) + len("\n\t\t\"\",")
	return max(len(e.serve.JSON()), e.bytes) + len(e.translation) + 2*len(names.TailscaleService(hostname)) + punctuation
}

type candidate struct {
	*Name
	entry entry
}

// withinBudget returns the names that a group serves, less the newest of them
// if they would not all fit.
func withinBudget(group Group, listed []Name) []candidate {
	candidates := make([]candidate, len(listed))
	total := 0
	for i := range listed {
		candidates[i] = candidate{&listed[i], newEntry(&listed[i], group)}
		total += candidates[i].entry.cost(listed[i].Hostname)
	}
	if group.Budget == 0 || total <= group.Budget {
		return candidates
	}

	byName := func(a, b candidate) int { return strings.Compare(a.Hostname, b.Hostname) }
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), byName(a, b))
	})
	for total > group.Budget {
		newest := candidates[len(candidates)-1]
		candidates = candidates[:len(candidates)-1]
		total -= newest.entry.cost(newest.Hostname)
	}
	slices.SortFunc(candidates, byName)
	return candidates
}
