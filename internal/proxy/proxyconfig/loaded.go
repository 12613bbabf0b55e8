package proxyconfig

import (
	"bytes"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

// LoadedBy reports whether a replica's preferences agree with the config, in all that a proxy
// both reloads and reports. A config that could not be read agrees with any.
func (s Stored) LoadedBy(r *replica.Replica) bool {
	if s.hostname == "" {
		return true
	}
	got := r.Preferences()
	// An app connector adds the routes that it learns.
	routesAgree := s.Routes == nil || s.appConnector || sameSet(s.Routes, got.Routes)
	return routesAgree && s.hostname == got.Hostname && s.acceptRoutes == got.RouteAll && s.appConnector == got.AppConnector.Advertise &&
		sameSet(s.Advertised, got.AdvertiseServices) && sameSet(s.relayEndpoints, got.RelayServerStaticEndpoints)
}

func sameSet[T comparable](a, b []T) bool {
	return slices.Equal(a, b) || sets.New(a...).Equal(sets.New(b...))
}

// padded adds spaces, which change a file's bytes and not its meaning.
func padded(text []byte, spaces int) []byte {
	return append(text, bytes.Repeat([]byte(" "), spaces)...)
}

func paddingOf(text []byte) int { return len(text) - len(bytes.TrimRight(text, " ")) }
