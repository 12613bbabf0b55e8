//go:build linux

package netns

import (
	"net"
	"os"
	"testing"
)

func TestMain(m *testing.M) { Main(m.Run) }

func TestOnlyLoopbackIsUp(t *testing.T) {
	addresses, err := net.InterfaceAddrs()
	if err != nil || len(addresses) == 0 {
		t.Fatalf("addresses = %v, %v; want those of loopback", addresses, err)
	}
	for _, address := range addresses {
		if !address.(*net.IPNet).IP.IsLoopback() {
			t.Errorf("%s is not a loopback address", address)
		}
	}
}

func TestLogUploadIsOff(t *testing.T) {
	if got := os.Getenv("TS_NO_LOGS_NO_SUPPORT"); got != "true" {
		t.Errorf("TS_NO_LOGS_NO_SUPPORT = %q, want true", got)
	}
}

func TestProcShowsTheNewPIDNamespace(t *testing.T) {
	if self, err := os.Readlink("/proc/self"); self != "1" {
		t.Errorf("/proc/self = %q, %v; want 1", self, err)
	}
}
