package takeover

import (
	"fmt"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
)

// leftover is an object that can't be taken over. Nothing of it is touched.
type leftover struct {
	parentKey
	why string
}

func (l leftover) String() string { return l.parentKey.String() + ": " + l.why }

// setAside moves what can't be taken over from s.held to s.left, and adds the
// proxies that nothing asks for.
func (s *survey) setAside(drop []string) {
	accounted := map[parentKey]bool{}
	s.held = slices.DeleteFunc(s.held, func(held stockoperator.Held) bool {
		key, why := keyOf(held.Kind, held), s.obstacle(held, drop)
		accounted[key] = held.Kind.Role != kinds.Annotated || held.Standalone()
		if why != "" {
			s.left = append(s.left, leftover{key, why})
		}
		return why != ""
	})
	for _, group := range s.groups {
		accounted[keyOf(kinds.ProxyGroup, group)] = true
	}
	for _, object := range s.managed {
		if key := parentOf(object); object.runsPods() && !object.adopted() && key.kind != nil && !accounted[key] {
			s.left = append(s.left, leftover{key, fmt.Sprintf("it no longer asks for %s; delete that, its Service and Secrets, and its device", object)})
		}
	}
}

// obstacle says why an object can't be taken over, or returns "". Before tailsyncer
// is installed, it takes the installation to be complete.
func (s *survey) obstacle(held stockoperator.Held, drop []string) string {
	kind := held.Kind
	switch {
	case kind == kinds.ProxyGroup, kind.Role == kinds.Annotated && !held.Standalone():
		return ""
	case kind.Role == kinds.Unserved:
		return "tailsyncer does not serve this kind"
	case held.DeletionTimestamp != nil && (kind.RunsPods || held.Standalone()):
		return "it is being deleted; start the stock operator for long enough to finish that"
	case held.Standalone():
		return s.standaloneObstacle(held, drop)
	case s.installed && !s.serves(kind):
		return fmt.Sprintf("controller %s is not installed", kind.Controllers[0].Name())
	default:
		return ""
	}
}

// serves reports whether our controller for a kind is installed, and for the stock API group.
func (s *survey) serves(kind *kinds.Kind) bool {
	if len(kind.Controllers) == 0 || s.controllers[kind.Controllers[0].Name()] == nil {
		return false
	}
	spec, want := s.controllers[kind.Controllers[0].Name()].Spec, kind.StockResource().GroupVersion().String()
	return slices.ContainsFunc(append(spec.Resources, spec.ParentResource), func(rule kube.ResourceRule) bool { return rule.APIVersion == want })
}
