package embedded

import "net/netip"

// Devices and services count up from different addresses, so that one's
// address does not depend on how many of the other came first.
const (
	deviceBlock  = 80
	serviceBlock = 96
)

var tailnetRange = netip.MustParsePrefix("100.64.0.0/10")

// allocate returns the next free IPv4 and IPv6 address in 100.<block>.0.0/12.
func (t *Tailnet) allocate(block int, serial *int) []string {
	for {
		*serial++
		high, middle, low := byte(block+*serial>>16), byte(*serial>>8), byte(*serial)
		ipv4 := netip.AddrFrom4([4]byte{100, high, middle, low})
		ipv6 := netip.AddrFrom16([16]byte{0xfd, 0x7a, 0x11, 0x5c, 0xa1, 0xe0, 13: high, middle, low})
		if !t.addresses[ipv4] && !t.addresses[ipv6] {
			return []string{ipv4.String(), ipv6.String()}
		}
	}
}

func (t *Tailnet) occupy(addresses []string) {
	for _, text := range addresses {
		if address, err := netip.ParseAddr(text); err == nil {
			t.addresses[address] = true
		}
	}
}

func (t *Tailnet) vacate(addresses []string) {
	for _, text := range addresses {
		if address, err := netip.ParseAddr(text); err == nil {
			delete(t.addresses, address)
		}
	}
}
