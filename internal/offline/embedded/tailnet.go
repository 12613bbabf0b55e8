// Package embedded is a Tailscale API that keeps its tailnet in memory. It
// stands in for the real one in dev mode, in syncer render and in tests, and is
// as strict: an update must resend addresses, and a key works once.
//
// A [Tailnet] is an [http.Handler] for /api/v2. Its methods play the parts of the
// admin console and of devices that log in; they count as no call and suffer no
// fault. The same history gives the same IDs, keys and addresses.
package embedded

import (
	"cmp"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/expiring"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// DefaultSuffix is the MagicDNS suffix of a tailnet that is given none.
const DefaultSuffix = "example.ts.net"

type (
	// Service is a Tailscale Service.
	Service = tailnet.Service
	// Device is a node. Its Name is its MagicDNS name, with no trailing dot.
	Device = tailnet.Device
)

// Options configure a Tailnet. The zero value works.
type Options struct {
	// Suffix is the MagicDNS suffix.
	Suffix string
	// Now is the clock by which keys and tokens expire. If it is set, the faults
	// Hang and Slow take no real time for a Client.
	Now func() time.Time
	// Latency delays every call, in real time.
	Latency time.Duration
	// AllowedTags are the only tags that the API accepts. Nil allows all.
	AllowedTags []string
	// NoHTTPS starts the tailnet with HTTPS certificates turned off.
	NoHTTPS bool
	// ClientID and ClientSecret are the only credentials accepted, if they are set.
	ClientID, ClientSecret string
	// Anonymous serves calls that carry no access token, for trying with curl.
	Anonymous bool
}

// Tailnet is one tailnet and its API. It is safe for concurrent use.
type Tailnet struct {
	handler http.Handler
	// virtual says that the tailnet has a clock of its own.
	virtual bool

	mutex    sync.Mutex
	options  Options
	services map[string]Service
	hosts    map[string][]tailnet.Host
	devices  map[string]Device
	keys     []*authKey
	// tokens has the scopes of each live access token.
	tokens expiring.Cache[string, []string]
	scopes []string
	// serviceLimit is the plan's quota of Tailscale Services, or zero for none.
	serviceLimit int
	headscale    bool
	// addresses is true for every address in use.
	addresses map[netip.Addr]bool
	// serial numbers what has been handed out, so that nothing is used twice.
	serial   struct{ service, device, token, watcher int }
	calls    map[tailnet.Operation]int
	injector Injector
	// injected is closed when the injector changes.
	injected chan struct{}
	budget   budget
	watchers map[int]func()
	beside   map[string]*Tailnet
	// lender is set by UseCredentialsOf.
	lender *Tailnet
}

// New returns an empty tailnet.
func New(options Options) *Tailnet {
	options.Suffix = cmp.Or(strings.ToLower(strings.Trim(options.Suffix, ". ")), DefaultSuffix)
	virtual := options.Now != nil
	if !virtual {
		options.Now = time.Now
	}
	t := &Tailnet{
		options:   options,
		virtual:   virtual,
		scopes:    manualScopes,
		injected:  make(chan struct{}),
		services:  map[string]Service{},
		hosts:     map[string][]tailnet.Host{},
		devices:   map[string]Device{},
		tokens:    expiring.New[string, []string](options.Now),
		addresses: map[netip.Addr]bool{},
		calls:     map[tailnet.Operation]int{},
		beside:    map[string]*Tailnet{},
		watchers:  map[int]func(){},
	}
	t.handler = t.routes()
	return t
}

// Suffix returns the MagicDNS suffix, with no dot at either end.
func (t *Tailnet) Suffix() string { return t.options.Suffix }

// HTTPS reports whether devices can get certificates.
func (t *Tailnet) HTTPS() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return !t.options.NoHTTPS
}

// SetHTTPS turns HTTPS certificates on or off.
func (t *Tailnet) SetHTTPS(enabled bool) {
	defer t.edit()()
	t.options.NoHTTPS = !enabled
}

// SetAllowedTags changes the tags that the API accepts. Nil allows all.
func (t *Tailnet) SetAllowedTags(tags []string) {
	defer t.edit()()
	t.options.AllowedTags = slices.Clone(tags)
}

// Calls counts the calls of the given operations that arrived, failed ones too.
// With none given, it counts all but requests for a token.
func (t *Tailnet) Calls(operations ...tailnet.Operation) int {
	return t.count(func(operation tailnet.Operation) bool {
		return slices.Contains(operations, operation) || len(operations) == 0 && operation != tailnet.OpToken
	})
}

// Writes counts the calls that asked for a change.
func (t *Tailnet) Writes() int { return t.count(tailnet.Operation.Writes) }

func (t *Tailnet) count(match func(tailnet.Operation) bool) (total int) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for operation, count := range t.calls {
		if match(operation) {
			total += count
		}
	}
	return total
}

// Watch calls changed after anything that may have changed the tailnet, on the
// goroutine that did it. The callback may read the tailnet.
func (t *Tailnet) Watch(changed func()) (stop func()) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.serial.watcher++
	id := t.serial.watcher
	t.watchers[id] = changed
	return func() {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		delete(t.watchers, id)
	}
}

// edit takes the lock. The function that it returns lets go and tells the watchers.
func (t *Tailnet) edit() (done func()) {
	t.mutex.Lock()
	return func() {
		watchers := sortedValues(t.watchers, func(changed func()) func() { return changed })
		t.mutex.Unlock()
		for _, changed := range watchers {
			changed()
		}
	}
}

func sortedValues[K cmp.Ordered, V any](table map[K]V, clone func(V) V) []V {
	values := make([]V, 0, len(table))
	for _, key := range slices.Sorted(maps.Keys(table)) {
		values = append(values, clone(table[key]))
	}
	return values
}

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

func (t *Tailnet) setInUse(addresses []string, inUse bool) {
	for _, text := range addresses {
		if address, err := netip.ParseAddr(text); err == nil {
			t.addresses[address] = inUse
		}
	}
}

// ImitateHeadscale has the tailnet answer as Headscale does where that matters to tailsyncer: it has no Tailscale Services,
// token exchange or certificates, and says less about keys and devices. Its suffix stays.
func (t *Tailnet) ImitateHeadscale() {
	defer t.edit()()
	t.headscale, t.options.NoHTTPS = true, true
}
