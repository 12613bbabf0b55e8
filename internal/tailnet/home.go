package tailnet

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
)

// surveyLife is how long a list of devices that shows another tailnet is believed.
const surveyLife = 30 * time.Second

// Home describes the tailnet that a cluster's proxies and names are on. The API has no ID for a tailnet that the syncer's
// scopes can read, so it is known by the MagicDNS suffix of its devices.
type Home struct {
	// Suffixes are those in use. There are two while the tailnet is being renamed.
	Suffixes []string
	// Fingerprint identifies credentials that are known to lead to this tailnet. They are used without listing its devices.
	Fingerprint string
	// SameServer says that the client has the login server of those credentials. A server whose device names have no
	// suffix has only one tailnet.
	SameServer bool
}

// OtherTailnetError says that credentials do not lead to a Home. It does not print what they lead to, as tenants see it.
type OtherTailnetError struct {
	// Fingerprint is that of the credentials.
	Fingerprint string
	// Suffixes are those of the devices that the credentials list, of which there are Devices.
	Suffixes []string
	Devices  int
}

func (*OtherTailnetError) Error() string {
	return "the syncer's credentials lead to another tailnet than before, so they are not used; " +
		"ask an administrator to run: kubectl describe binder"
}

// survey is what one set of credentials listed.
type survey struct {
	found OtherTailnetError
	at    time.Time
}

func (s *survey) shows(home Home) bool {
	if len(s.found.Suffixes) == 0 {
		return s.found.Devices > 0 && home.SameServer
	}
	return slices.ContainsFunc(s.found.Suffixes, func(suffix string) bool { return slices.Contains(home.Suffixes, suffix) })
}

// Fingerprint is a hash of the present credentials and their server. It is empty until they can be read.
func (c *Client) Fingerprint() string {
	c.noticeRotation()
	return c.session.fingerprint()
}

// noticeRotation reads the credentials, and lets a call try them at once if they have changed. While they cannot
// be read, the access token stays in use.
func (c *Client) noticeRotation() {
	if grant, err := c.session.credentials(); err == nil && c.session.note(grant) {
		c.breaker.probeNow()
	}
}

// Confined returns a view of the client whose calls fail while the credentials lead to another tailnet than home.
func (c *Client) Confined(home Home) API {
	confined := *c
	confined.home = &home
	return &confined
}

// Verify returns the fingerprint of the present credentials, and an [*OtherTailnetError] if they do not lead home.
func (c *Client) Verify(ctx context.Context, home Home) (fingerprint string, err error) {
	fingerprint = c.Fingerprint()
	if fingerprint == home.Fingerprint && fingerprint != "" || len(home.Suffixes) == 0 {
		return fingerprint, nil
	}
	last := c.surveyed.Load()
	if last == nil || last.found.Fingerprint != fingerprint || !last.shows(home) && c.session.wire.now().Sub(last.at) >= surveyLife {
		if last, err = c.survey(ctx, fingerprint); err != nil {
			return fingerprint, err
		}
	}
	if last.shows(home) {
		return fingerprint, nil
	}
	err = &credentialsError{new(last.found)}
	c.breaker.record(false, OpListDevices, "", err)
	return fingerprint, err
}

func (c *Client) survey(ctx context.Context, fingerprint string) (*survey, error) {
	free := *c
	free.home = nil
	devices, err := free.Devices(withFingerprint(ctx, fingerprint))
	if err != nil {
		return nil, err
	}
	next := &survey{found: OtherTailnetError{Fingerprint: fingerprint}, at: c.session.wire.now()}
	for _, device := range devices {
		if device.IsExternal { // It is shared in, and has its own tailnet's suffix.
			continue
		}
		next.found.Devices++
		_, suffix, _ := strings.Cut(strings.ToLower(strings.TrimSuffix(device.Name, ".")), ".")
		if suffix != "" && !slices.Contains(next.found.Suffixes, suffix) {
			next.found.Suffixes = append(next.found.Suffixes, suffix)
		}
	}
	slices.Sort(next.found.Suffixes)
	c.surveyed.Store(next)
	return next, nil
}

// confine returns the context for a call, or says why it must not be made.
func (c *Client) confine(ctx context.Context) (context.Context, error) {
	if c.home == nil {
		c.noticeRotation()
		return ctx, nil
	}
	fingerprint, err := c.Verify(ctx, *c.home)
	return withFingerprint(ctx, fingerprint), err
}

type fingerprintKey struct{}

// withFingerprint ties a call to the credentials that were verified, since their files may change before it has its token.
func withFingerprint(ctx context.Context, fingerprint string) context.Context {
	return context.WithValue(ctx, fingerprintKey{}, fingerprint)
}

func checkFingerprint(request *http.Request, ofToken string) error {
	if wanted, tied := request.Context().Value(fingerprintKey{}).(string); tied && wanted != ofToken {
		return &heldBackError{errors.New("the credentials changed during the call"), shortRest}
	}
	return nil
}
