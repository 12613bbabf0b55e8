package router

import (
	"context"
	"errors"
	"maps"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"tailscale.com/client/local"
	"tailscale.com/tailcfg"
)

const (
	whoisTimeout = 5 * time.Second
	loginHeader  = "Tailscale-User-Login"
)

func newTailscaledClient(socket string) *local.Client {
	// The client's own transport keeps two connections, too few for a burst of callers.
	return &local.Client{OmitAuth: true, Transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		},
		DisableCompression:  true,
		MaxConnsPerHost:     32,
		MaxIdleConnsPerHost: 32,
		IdleConnTimeout:     time.Minute,
	}}
}

// lookup is the latest answer of tailscaled about a caller.
type lookup struct {
	mutex    sync.Mutex
	identity http.Header
	service  string
	asked    time.Time
}

// identify returns the headers that say who sent a request. They must not be changed.
//
// A connection uses only an answer that was asked for while it was open, since before that its address may have been another
// device's. Connections that a client opens together so need one answer between them.
func (r *Router) identify(request *http.Request, service string) (http.Header, error) {
	conn := request.Context().Value(connKey{}).(*clientConn)
	own, shared := &conn.lookup, &conn.client.lookup
	holds := func(l *lookup) bool {
		return l.service == service && l.asked.After(conn.accepted) && time.Since(l.asked) < r.options.Limits.IdentityAge
	}
	start := time.Now()
	own.mutex.Lock()
	defer own.mutex.Unlock()
	if holds(own) {
		return own.identity, nil
	}
	shared.mutex.Lock()
	defer shared.mutex.Unlock()
	if !holds(shared) {
		// The wait for the locks counts, or a silent tailscaled would hold each request for the sum of the waits before it.
		ctx, cancel := context.WithDeadline(request.Context(), start.Add(whoisTimeout))
		defer cancel()
		asked := time.Now()
		identity, err := r.whois(ctx, conn.client.address, service)
		if err != nil {
			return nil, err
		}
		shared.identity, shared.service, shared.asked = identity, service, asked
	}
	own.identity, own.service, own.asked = shared.identity, shared.service, shared.asked
	return own.identity, nil
}

// whois returns the headers that the stock proxy sets for a client. A tagged device has no user.
func (r *Router) whois(ctx context.Context, client netip.Addr, service string) (http.Header, error) {
	who, err := r.tailscaled.WhoIsForService(ctx, client.String(), tailcfg.ServiceName(service))
	if err != nil {
		return nil, err
	} else if who == nil || who.Node == nil || who.UserProfile == nil {
		return nil, errors.New("tailscaled's answer lacks the device or the user")
	}
	identity := http.Header{"X-Forwarded-For": {client.String()}}
	if !who.Node.IsTagged() {
		identity.Set(loginHeader, encodeHeader(who.UserProfile.LoginName))
		identity.Set("Tailscale-User-Name", encodeHeader(who.UserProfile.DisplayName))
		identity.Set("Tailscale-User-Profile-Pic", who.UserProfile.ProfilePicURL)
		identity.Set("Tailscale-Headers-Info", "https://tailscale.com/s/serve-headers")
	}
	return identity, nil
}

func encodeHeader(text string) string {
	if !utf8.ValidString(text) {
		return ""
	}
	return mime.QEncoding.Encode("utf-8", text)
}

// replaceClaims drops all that a client says of who it is and how it came, and puts in what the router knows.
// That comes before matching, so that a rule can match on an identity header.
func replaceClaims(header, identity http.Header) {
	maps.DeleteFunc(header, func(name string, _ []string) bool {
		return readsAs(name, "tailscale-") || readsAs(name, "x-forwarded-") || len(name) == len("x-real-ip") && readsAs(name, "x-real-ip")
	})
	delete(header, "Forwarded")
	maps.Copy(header, identity)
}

// restoreIdentity undoes what a filter, or the client's Connection header, did to the identity.
func restoreIdentity(header, identity http.Header) {
	maps.DeleteFunc(header, func(name string, _ []string) bool {
		return readsAs(name, "tailscale-") || readsAs(name, "x-forwarded-for")
	})
	maps.Copy(header, identity)
}

// readsAs reports whether a backend could take a header's name to begin with a prefix, which is in lower case.
// Those in the style of CGI make no difference between Tailscale-User-Login, Tailscale_User_Login and Tailscale.User.Login.
func readsAs(name, prefix string) bool {
	if len(name) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		c := name[i]
		switch {
		case 'A' <= c && c <= 'Z':
			c += 'a' - 'A'
		case (c < 'a' || c > 'z') && (c < '0' || c > '9'):
			c = '-'
		}
		if c != prefix[i] {
			return false
		}
	}
	return true
}

// limitUpgrade leaves a request no Connection header but that of an upgrade, and no upgrade to a protocol that carries further
// requests. Those would reach the backend unseen, with any path and any identity.
func limitUpgrade(header http.Header) (upgrades bool) {
	protocol := header.Get("Upgrade")
	delete(header, "Connection")
	delete(header, "Upgrade")
	name, _, _ := strings.Cut(strings.ToLower(protocol), "/")
	if name == "" || name == "http" || name == "tls" || strings.HasPrefix(name, "h2") || strings.ContainsAny(protocol, ", \t") {
		return false
	}
	header.Set("Connection", "Upgrade")
	header.Set("Upgrade", protocol)
	return true
}
