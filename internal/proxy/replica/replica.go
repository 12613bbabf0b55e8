// Package replica reads what the proxies of a group say about themselves.
//
// A proxy writes its own state Secret, so nothing in it is trusted: a value that
// does not parse reads as absent, and harms only that replica.
package replica

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"tailscale.com/kube/egressservices"
	"tailscale.com/kube/ingressservices"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// Replica is one proxy of a group. The large values of its state are parsed on
// first use.
type Replica struct {
	// Name is that of the Pod and of the state Secret.
	Name    string
	Ordinal int
	// Pod is nil if there is none.
	Pod *corev1.Pod

	state   map[string][]byte
	prefs   func() prefs
	serving func() servedConfig
	ingress func() ingressservices.Status
	egress  func() egressservices.Status
}

// Observe returns the first count replicas of a group, by ordinal.
func Observe(group string, count int, namespace string, secrets webhook.Set[corev1.Secret], pods webhook.Set[corev1.Pod]) []*Replica {
	replicas := make([]*Replica, count)
	for ordinal := range replicas {
		name := Name(group, ordinal)
		var state map[string][]byte
		if secret := secrets.Get(namespace, name); secret != nil {
			state = secret.Data
		}
		replicas[ordinal] = New(name, ordinal, pods.Get(namespace, name), state)
	}
	return replicas
}

// Name returns the name of a replica's Pod and state Secret.
func Name(group string, ordinal int) string { return group + "-" + strconv.Itoa(ordinal) }

// New returns the replica that has a Pod, which may be nil, and a state Secret's data.
func New(name string, ordinal int, pod *corev1.Pod, state map[string][]byte) *Replica {
	r := &Replica{Name: name, Ordinal: ordinal, Pod: pod, state: state}
	r.prefs = sync.OnceValue(r.parsePrefs)
	r.serving = sync.OnceValue(r.parseServedConfig)
	r.ingress = sync.OnceValue(func() ingressservices.Status {
		return parse[ingressservices.Status](state[ingressservices.IngressConfigKey])
	})
	r.egress = sync.OnceValue(func() egressservices.Status {
		return parse[egressservices.Status](state[egressservices.KeyEgressServices])
	})
	return r
}

// Live reports whether the state was written by the Pod that exists now.
func (r *Replica) Live() bool {
	return r.Pod != nil && string(r.state[kubetypes.KeyPodUID]) == string(r.Pod.UID)
}

// Ready reports whether the replica is live, staying, and not failing its probe.
func (r *Replica) Ready() bool {
	return r.Live() && r.Pod.DeletionTimestamp == nil &&
		!slices.ContainsFunc(r.Pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status != corev1.ConditionTrue
		})
}

// DeviceID returns the stable ID of the replica's device, or "" before login.
func (r *Replica) DeviceID() string {
	for _, id := range []string{string(r.state[kubetypes.KeyDeviceID]), r.prefs().nodeID} {
		if id != "" && len(id) <= 64 && !strings.ContainsFunc(id, notAlphanumeric) {
			return id
		}
	}
	return ""
}

// FQDN returns the device's MagicDNS name without its trailing dot, or "".
func (r *Replica) FQDN() string {
	name := strings.ToLower(strings.TrimSuffix(strings.TrimSpace(string(r.state[kubetypes.KeyDeviceFQDN])), "."))
	if !strings.Contains(name, ".") || len(validation.IsDNS1123Subdomain(name)) > 0 {
		return ""
	}
	return name
}

// Suffix returns the tailnet's MagicDNS suffix, or "" before login.
func (r *Replica) Suffix() string {
	_, suffix, _ := strings.Cut(r.FQDN(), ".")
	if len(suffix) > validation.DNS1123SubdomainMaxLength-validation.DNS1123LabelMaxLength-1 {
		return ""
	}
	return suffix
}

// TailnetIPs returns the device's addresses.
func (r *Replica) TailnetIPs() []string {
	var addresses []string
	for _, address := range parse[[]netip.Addr](r.state[kubetypes.KeyDeviceIPs]) {
		if address.IsValid() {
			addresses = append(addresses, address.String())
		}
	}
	return addresses
}

// ReissueRequest returns the auth key that failed, which may be empty, if the
// replica is waiting for another.
func (r *Replica) ReissueRequest() (failedKey string, requested bool) {
	key, requested := r.state[kubetypes.KeyReissueAuthkey]
	return string(key), requested
}

// CanResume reports whether the state has a profile to log in with, and needs no key.
func (r *Replica) CanResume() bool { return r.prefs().nodeID != "" }

// LoginFailed reports whether the replica is held up by a login error. A proxy that
// later logs in with no new key leaves its request behind, so the probe has the last word.
func (r *Replica) LoginFailed() bool {
	_, asking := r.ReissueRequest()
	return asking && (!r.Ready() || !r.CanResume())
}

// HTTPSDisabled reports whether the replica found HTTPS turned off on the tailnet.
func (r *Replica) HTTPSDisabled() bool {
	return string(r.state[kubetypes.KeyHTTPSEndpoint]) == kubetypes.ValueNoHTTPS
}

// PodIPs returns the Pod's address in each family, or "" where it has none.
func (r *Replica) PodIPs() (ipv4, ipv6 string) {
	if r.Pod == nil {
		return "", ""
	}
	for _, podIP := range append([]corev1.PodIP{{IP: r.Pod.Status.PodIP}}, r.Pod.Status.PodIPs...) {
		switch address, _ := netip.ParseAddr(podIP.IP); {
		case address.Is4():
			ipv4 = address.String()
		case address.Is6():
			ipv6 = address.String()
		}
	}
	return ipv4, ipv6
}

func notAlphanumeric(c rune) bool {
	return (c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && c != '-' && c != '_'
}

// parse returns the zero value for JSON that is absent or damaged.
func parse[T any](text []byte) T {
	var value T
	if json.Unmarshal(text, &value) != nil {
		return *new(T)
	}
	return value
}

// Capability returns the capability version of the program that last wrote the state, or 0.
func (r *Replica) Capability() int { return parse[int](r.state[kubetypes.KeyCapVer]) }

// Routing is what a device offers to route for the tailnet.
type Routing struct {
	// Routes include those of an exit node, and those that an app connector has learned.
	Routes       []netip.Prefix `json:"AdvertiseRoutes"`
	AppConnector struct{ Advertise bool }
}

// Routing returns what the replica's preferences offer. They outlive its Pod.
func (r *Replica) Routing() Routing { return parse[Routing](r.state[r.profile()]) }

// Preferences is what a proxy reports of the config that it has loaded.
type Preferences struct {
	Routing                    `json:",inline"`
	Hostname                   string
	RouteAll                   bool
	AdvertiseServices          []string
	RelayServerStaticEndpoints []netip.AddrPort
}

// Preferences returns the replica's. They outlive its Pod.
func (r *Replica) Preferences() Preferences { return parse[Preferences](r.state[r.profile()]) }
