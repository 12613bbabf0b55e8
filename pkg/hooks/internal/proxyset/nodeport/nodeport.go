// Package nodeport chooses the ports and Node addresses of a set's static
// endpoints. It does no I/O.
package nodeport

import (
	"math"
	"net/netip"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
)

// maxAddresses gives peers a second Node to try, without making them probe many.
const maxAddresses = 2

// Assign returns a port for each replica, or 0 once the ranges have run out. A
// replica keeps its current port while that is in range.
//
// The API server has the last word: it refuses a port that another Service has,
// even one made a moment ago. Each attempt offers the next free ports.
func Assign(ranges []tailscale.PortRange, current, taken []int32, attempt int) []int32 {
	used := map[int32]bool{}
	for _, port := range slices.Concat(current, taken) {
		used[port] = true
	}
	var free []int32
	inRange := map[int32]bool{}
	for _, portRange := range ranges {
		for number := max(portRange.Port, 1); number <= min(portRange.Last(), math.MaxUint16); number++ {
			port := int32(number) //nolint:gosec // The loop bounds it.
			if !used[port] && !inRange[port] {
				free = append(free, port)
			}
			inRange[port] = true
		}
	}
	if len(free) > 0 {
		first := attempt % len(free)
		free = slices.Concat(free[first:], free[:first])
	}

	assigned := make([]int32, len(current))
	for replica, port := range current {
		if inRange[port] {
			assigned[replica] = port
		} else if len(free) > 0 {
			assigned[replica], free = free[0], free[1:]
		}
	}
	return assigned
}

// Addresses picks up to two of the available addresses, sorted. It prefers
// those in use, which peers already know, and keeps to them if available is nil.
func Addresses(available []string, inUse []netip.Addr) []netip.Addr {
	var kept, others []netip.Addr
	if available == nil {
		kept = slices.Compact(slices.SortedFunc(slices.Values(inUse), netip.Addr.Compare))
	}
	for _, text := range available {
		switch address, err := netip.ParseAddr(text); {
		case err != nil:
		case slices.Contains(inUse, address):
			kept = append(kept, address)
		default:
			others = append(others, address)
		}
	}
	chosen := slices.Concat(kept, others)
	chosen = chosen[:min(len(chosen), maxAddresses)]
	slices.SortFunc(chosen, netip.Addr.Compare)
	return chosen
}

// Endpoints joins each address to a port. No port gives no endpoints.
func Endpoints(addresses []netip.Addr, port int32) []netip.AddrPort {
	if port <= 0 || port > math.MaxUint16 {
		return nil
	}
	var endpoints []netip.AddrPort
	for _, address := range addresses {
		endpoints = append(endpoints, netip.AddrPortFrom(address, uint16(port)))
	}
	return endpoints
}
