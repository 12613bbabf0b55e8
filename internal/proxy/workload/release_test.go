package workload_test

import (
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

func TestOnlyAKnownImageDoesWithoutListing(t *testing.T) {
	for image, want := range map[string]bool{
		settings.Default().ProxyImage:                       false,
		settings.Default().K8sProxyImage:                    false,
		"mirror.test:5000/a/tailscale:v1.106.10@sha256:abc": false,
		"tailscale/tailscale:v1.108":                        false,
		"tailscale/tailscale:v1.106.4":                      true,
		"tailscale/tailscale:v1.106":                        true,
		"tailscale/tailscale:unstable-v1.107.20":            true,
		"tailscale/tailscale:v1.98.9":                       true,
		"tailscale/tailscale:stable":                        true,
		"tailscale/tailscale@sha256:abc":                    true,
		"example.com/not-tailscale:v1.200.0":                true,
	} {
		if got := workload.ReleasesOf(image).ListsSecrets(); got != want {
			t.Errorf("%s: got %v, want %v", image, got, want)
		}
	}
}

func TestAnImageIsNoOlderOnlyIfBothTagsSaySo(t *testing.T) {
	ours := workload.ReleasesOf("tailscale/tailscale:v1.106.5")
	for tag, want := range map[string]bool{
		"v1.106.5": true, "v1.106.4": true, "v1.98.10": true, "v1.104": true,
		"v1.106.10": false, "v1.106": false, "v1.108.0": false, "latest": false,
	} {
		if got := ours.NoOlderThan(workload.ReleasesOf("ghcr.io/tailscale/tailscale:" + tag)); got != want {
			t.Errorf("against %s: got %v, want %v", tag, got, want)
		}
	}
}
