package nodeport_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset/nodeport"
)

func TestAssign(t *testing.T) {
	three := []tailscale.PortRange{{Port: 1, EndPort: 2}, {Port: 5}}
	for name, test := range map[string]struct {
		ranges               []tailscale.PortRange
		current, taken, want []int32
		attempt              int
	}{
		"lowest first":           {ranges: three, current: []int32{0, 0}, want: []int32{1, 2}},
		"current ones are kept":  {ranges: three, current: []int32{0, 1}, taken: []int32{1}, want: []int32{2, 1}},
		"others' are avoided":    {ranges: three, current: []int32{0}, taken: []int32{1, 2}, want: []int32{5}},
		"out of range moves":     {ranges: three, current: []int32{9, 1}, want: []int32{2, 1}},
		"running out":            {ranges: three, current: []int32{0, 0, 5}, taken: []int32{1}, want: []int32{2, 0, 5}},
		"a later attempt":        {ranges: three, current: []int32{0, 0}, attempt: 5, want: []int32{5, 1}},
		"overlapping ranges":     {ranges: []tailscale.PortRange{{Port: 1}, {Port: 1}}, current: []int32{0, 0}, want: []int32{1, 0}},
		"a range beyond the end": {ranges: []tailscale.PortRange{{Port: 65535, EndPort: 1 << 30}}, current: []int32{0, 0}, want: []int32{65535, 0}},
	} {
		if got := nodeport.Assign(test.ranges, test.current, test.taken, test.attempt); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestAddresses(t *testing.T) {
	inUse := []netip.Addr{netip.MustParseAddr("192.0.2.3"), netip.MustParseAddr("192.0.2.3")}
	for want, available := range map[string][]string{
		"[192.0.2.1 192.0.2.3]": {"192.0.2.1", "192.0.2.2", "192.0.2.3"},
		"[192.0.2.1]":           {"nonsense", "192.0.2.1"},
		"[]":                    {},
		"[192.0.2.3]":           nil,
	} {
		if got := fmt.Sprint(nodeport.Addresses(available, inUse)); got != want {
			t.Errorf("of %#v got %s, want %s", available, got, want)
		}
	}
}
