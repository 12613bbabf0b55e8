package proxyset

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// WithStatus returns the parent with what its status records.
func (p Parent) WithStatus(status tailscale.SetStatus) Parent {
	p.Conditions, p.Identities, p.Logins = status.Conditions, status.Identities, status.Logins
	return p
}

// Status returns the part of the parent's next status that the core decides.
func (r Result) Status() tailscale.SetStatus {
	return tailscale.SetStatus{Conditions: r.Conditions, Identities: r.Identities, Logins: r.Logins}
}

// TagsOr returns a parent's tags or, if it has none, the defaults, as [Spec] wants them.
func TagsOr(tags, defaults []string) []string {
	if len(tags) == 0 {
		tags = defaults
	}
	return slices.Compact(slices.Sorted(slices.Values(tags)))
}

// CheckHostnames says why the tailnet could not give the devices their names.
func (s Spec) CheckHostnames() error {
	if last := s.Hostname(max(s.Replicas-1, 0)); len(last) > validation.DNS1123LabelMaxLength {
		return fmt.Errorf("the device name %s is longer than 63 characters; set a shorter spec.hostnamePrefix", last)
	}
	return nil
}

// ClassRule selects the named ProxyClass, or nothing if there is no name.
func ClassRule(apiGroup, name string) webhook.Rule {
	if name == "" {
		return webhook.Named(tailscale.ProxyClasses(apiGroup))
	}
	return webhook.Named(tailscale.ProxyClasses(apiGroup), name)
}
