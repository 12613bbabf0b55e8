package embedded

import (
	"errors"
	"strings"
	"time"
)

var errNoRoute = errors.New("404 page not found")

// ImitateHeadscale has the tailnet answer as Headscale does where that matters to tailsyncer: it has no Tailscale Services,
// token exchange or certificates, and says less about keys and devices. Its suffix stays.
func (t *Tailnet) ImitateHeadscale() {
	defer t.edit()()
	t.headscale, t.options.NoHTTPS = true, true
}

func headscaleLacks(route route) bool {
	return strings.Contains(route.pattern, "services") || strings.HasSuffix(route.pattern, "token-exchange")
}

func (d deviceAnswer) asHeadscale() deviceAnswer {
	d.Name, _, _ = strings.Cut(d.Name, ".")
	d.Connected = nil
	return d
}

func (k keyAnswer) asHeadscale(spent bool) keyAnswer {
	if spent {
		k.Revoked = time.Time{}
	}
	return k
}
