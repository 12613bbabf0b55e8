package proxyset

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
)

func TestAssignPorts(t *testing.T) {
	three := []tailscale.PortRange{{Port: 1, EndPort: 2}, {Port: 5}}
	for name, test := range map[string]struct {
		ranges               []tailscale.PortRange
		current, taken, want []int32
		attempt              int
	}{
		"lowest first":       {ranges: three, current: []int32{0, 0}, want: []int32{1, 2}},
		"current ones stay":  {ranges: three, current: []int32{0, 1}, taken: []int32{1}, want: []int32{2, 1}},
		"taken ones":         {ranges: three, current: []int32{0}, taken: []int32{1, 2}, want: []int32{5}},
		"out of range moves": {ranges: three, current: []int32{9, 1}, want: []int32{2, 1}},
		"running out":        {ranges: three, current: []int32{0, 0, 5}, taken: []int32{1}, want: []int32{2, 0, 5}},
		"a later attempt":    {ranges: three, current: []int32{0, 0}, attempt: 5, want: []int32{5, 1}},
		"overlapping ranges": {ranges: []tailscale.PortRange{{Port: 1}, {Port: 1}}, current: []int32{0, 0}, want: []int32{1, 0}},
		"past 65535":         {ranges: []tailscale.PortRange{{Port: 65535, EndPort: 1 << 30}}, current: []int32{0, 0}, want: []int32{65535, 0}},
	} {
		if got := assignPorts(test.ranges, test.current, test.taken, test.attempt); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestChooseAddresses(t *testing.T) {
	inUse := []netip.Addr{netip.MustParseAddr("192.0.2.3"), netip.MustParseAddr("192.0.2.3")}
	for want, available := range map[string][]string{
		"[192.0.2.1 192.0.2.3]": {"192.0.2.1", "192.0.2.2", "192.0.2.3"},
		"[192.0.2.1]":           {"nonsense", "192.0.2.1"},
		"[]":                    {},
		"[192.0.2.3]":           nil,
	} {
		if got := fmt.Sprint(chooseAddresses(available, inUse)); got != want {
			t.Errorf("of %#v got %s, want %s", available, got, want)
		}
	}
}
