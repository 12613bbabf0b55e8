package routing

import (
	"net/netip"
	"testing"
)

func TestEveryPortOfEveryServiceHasItsOwnSocket(t *testing.T) {
	seen := map[netip.AddrPort]bool{}
	for _, address := range []string{"100.64.0.1", "100.65.0.1", "100.127.255.255"} {
		for port := int32(1); port <= 65535; port++ {
			socket, err := Socket(netip.MustParseAddr(address), port)
			first := socket.Addr().As4()
			if err != nil || seen[socket] || first[0] != 127 || first[1] == 0 || first[1] == 255 ||
				socket.Port() < 1024 || socket.Port() >= 9000 && socket.Port() < 9100 {
				t.Fatalf("port %d of %s has the socket %s, %v", port, address, socket, err)
			}
			seen[socket] = true
		}
	}
}

// A proxy and a router of different versions must agree.
func TestSocketsStayWhereTheyAre(t *testing.T) {
	for port, want := range map[int32]string{443: "127.164.1.2:20443", 8080: "127.100.1.2:8080", 9002: "127.164.1.2:29002"} {
		if got, err := Socket(netip.MustParseAddr("100.100.1.2"), port); err != nil || got.String() != want {
			t.Errorf("port %d: got %s, %v, want %s", port, got, err, want)
		}
	}
}

func TestSocketRefusesWhatIsNoPortOfAService(t *testing.T) {
	for address, port := range map[string]int32{"100.0.0.1": 80, "fd7a:115c:a1e0::1": 80, "100.64.0.1": 0, "100.64.0.2": 65536} {
		if socket, err := Socket(netip.MustParseAddr(address), port); err == nil {
			t.Errorf("port %d of %s has the socket %s", port, address, socket)
		}
	}
}
