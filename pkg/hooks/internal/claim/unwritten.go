package claim

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

const (
	// writeGrace is how long an Exposure may differ from the hook's answer.
	writeGrace = 30 * time.Second
	// answerGrace is how long the binder's answer may differ from the Exposure.
	// The binder is slow to answer while many names change.
	answerGrace = 2 * time.Minute
)

// Unwritten remembers since when each claim has been held up on its way to the
// proxies. Every change begins that way, so keeping the time on the source would
// cost each change two writes. Forgetting it only delays a report, and one that
// was made stays. The zero value is ready for use.
type Unwritten struct {
	mutex  sync.Mutex
	byName map[string]difference
	swept  time.Time
}

type difference struct {
	// version is that of the observed Exposure, or empty if there is none.
	version     string
	first, last time.Time
}

// over reports whether a difference may have ended unseen, in a call to another replica.
func (d difference) over(now time.Time) bool { return now.Sub(d.last) > 2*answerGrace }

func (u *Unwritten) since(name, version string, now time.Time) time.Time {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if now.Sub(u.swept) > writeGrace {
		maps.DeleteFunc(u.byName, func(_ string, old difference) bool { return old.over(now) })
		u.swept = now
	}
	known, found := u.byName[name]
	if !found || known.version != version || known.over(now) {
		known = difference{version: version, first: now}
	}
	known.last = now
	mak.Set(&u.byName, name, known)
	return known.first
}

func (u *Unwritten) forget(name string) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	delete(u.byName, name)
}

// checkWritten compares a claim with what has been stored for it, since
// Metacontroller never tells a hook that a child was refused. It returns the
// problem of a lasting difference, or how long a new one has left.
func (s *Source) checkWritten(status *Status) (problem *v1alpha1.Problem, left time.Duration) {
	wanted := status.Exposure
	grace, version := writeGrace, ""
	switch observed := s.Exposures.Get(wanted.Namespace, wanted.Name); {
	case observed == nil:
		problem = notWritten(wanted, "created")
	case !equality.Semantic.DeepEqual(observed.Spec, wanted.Spec):
		problem, version = notWritten(wanted, "updated"), observed.ResourceVersion
	case status.Unanswered || status.outdated():
		problem, grace, version = s.notAnswered(wanted), answerGrace, "answer to "+observed.ResourceVersion
	default:
		s.Unwritten.forget(wanted.Name)
		return nil, 0
	}

	left = s.Unwritten.since(wanted.Name, version, s.Now).Add(grace).Sub(s.Now)
	if left > 0 && !strings.Contains(s.Object.Annotations[names.AnnotationStatus], problem.String()) {
		return nil, left
	}
	return problem, 0
}

func notWritten(exposure *v1alpha1.Exposure, step string) *v1alpha1.Problem {
	return v1alpha1.Problemf(reasons.ClaimNotWritten,
		"Exposure %s has not been %s; a quota or an admission policy may be refusing it, as this object's SyncError Events would say", exposure.Name, step)
}

func (s *Source) notAnswered(exposure *v1alpha1.Exposure) *v1alpha1.Problem {
	record := "EgressRoute " + names.EgressService(s.Object.Namespace, s.Object.Name)
	if offer := exposure.Spec.Offer; offer != nil {
		record = "VIPService " + offer.Hostname
	} else if exposure.Spec.Device != nil {
		record = "the DedicatedProxy"
	}
	return v1alpha1.Problemf(reasons.ClaimNotAnswered,
		"%s has not been written as this object asks; the binder may be down, or an admission policy may be refusing it; ask an administrator to run: syncer doctor", record)
}

// outdated reports whether the binder's answer is to an earlier form of the claim, and does not say why.
func (s *Status) outdated() bool {
	asked := s.Exposure.Spec
	switch {
	case s.Route != nil:
		return s.Route.Spec.Problem == nil && !s.RoutedAsAsked()
	case s.Proxy != nil:
		return s.Proxy.Spec.Problem == nil && !equality.Semantic.DeepEqual(s.Proxy.Spec.Device, asked.Device)
	case s.VIPService == nil || s.Report.Problem != nil:
		return false
	case s.Part != nil:
		return !inGroup(asked, s.VIPService.Spec.ProxyGroup) || s.Part.Digest != asked.Offer.Digest()
	}
	offer := s.VIPService.Spec.Offer
	if offer.Stream != nil && asked.Offer.Stream != nil {
		// A userspace group forwards, whatever was asked.
		offer.Stream = new(*offer.Stream)
		offer.Stream.Forward = offer.Stream.Forward && asked.Offer.Stream.Forward
	}
	return !inGroup(asked, s.VIPService.Spec.ProxyGroup) || !equality.Semantic.DeepEqual(&offer, asked.Offer)
}

// RoutedAsAsked reports whether the route is what an egress claim asks for now.
func (s *Status) RoutedAsAsked() bool {
	if s.Route == nil || s.Route.Spec.Egress == nil {
		return false
	}
	asked, got := s.Exposure.Spec, s.Route.Spec
	return inGroup(asked, got.ProxyGroup) && asked.Egress.FQDN == got.Egress.FQDN && asked.Egress.IP == got.Egress.IP &&
		slices.EqualFunc(asked.Egress.Ports, got.Egress.Ports, func(a, b v1alpha1.EgressPort) bool {
			b.ProxyPort = 0
			return a == b
		})
}

// inGroup is true of any group for a claim that leaves the choice to the binder.
func inGroup(asked v1alpha1.ExposureSpec, group string) bool {
	return asked.ProxyGroup == "" || asked.ProxyGroup == group
}
