package policy

import (
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// The sorts of Pod in spec.dedicatedProxies.
const (
	userspace  = "userspace"
	privileged = "privileged"
)

const (
	placeholder = "{namespace}"
	oneLabel    = "one DNS label, with no domain"
)

// subject is one of the lists of patterns in an ExposurePolicy.
type subject struct {
	field, noun string
	patterns    func(*spec) []string
	// form is what a pattern must look like to match anything, and wants says that in words.
	form  *regexp.Regexp
	wants string
}

type spec = v1alpha1.ExposurePolicySpec

var (
	labelForm = regexp.MustCompile(`^[a-z0-9*?^\[\]-]+$`)
	nameForm  = regexp.MustCompile(`^[a-z0-9.:*?^\[\]-]+$`)

	namespaceNames = subject{"namespaces", "namespace", func(s *spec) []string { return s.Namespaces }, labelForm, "a DNS label"}
	hostnames      = subject{"hostnames", "hostname", func(s *spec) []string { return s.Hostnames }, labelForm, oneLabel}
	funnels        = subject{"funnel", "Funnel for hostname", func(s *spec) []string { return s.Funnel }, labelForm, oneLabel}
	proxyClasses   = subject{"proxyClasses", "ProxyClass", func(s *spec) []string { return s.ProxyClasses }, nameForm, "a name"}
	tags           = subject{
		"tags", "tag", func(s *spec) []string { return s.Tags },
		regexp.MustCompile(`^(tag:|tag\*|\*)[a-z0-9*?^\[\]-]*$`), "a tag, such as tag:k8s",
	}
	egressTargets = subject{
		"egressTargets", "egress target", func(s *spec) []string { return s.EgressTargets },
		nameForm, "a MagicDNS name, an address or a CIDR range",
	}
	pods = subject{
		"dedicatedProxies", "a dedicated proxy that is", func(s *spec) []string { return s.DedicatedProxies },
		regexp.MustCompile(`^(` + userspace + `|` + privileged + `|\*)$`), userspace + " or " + privileged,
	}
)

// applies reports whether a policy is for a namespace. The object is nil if it is not in view.
func applies(policy *spec, name string, namespace *metav1.PartialObjectMetadata) bool {
	if policy.NamespaceSelector == nil {
		return matchesAny(policy.Namespaces, name, name)
	}
	selector, err := metav1.LabelSelectorAsSelector(policy.NamespaceSelector)
	return err == nil && namespace != nil && selector.Matches(labels.Set(namespace.Labels)) &&
		(policy.Namespaces == nil || matchesAny(policy.Namespaces, name, name))
}

func namesNamespace(pattern string) bool {
	return strings.Contains(names.Normalize(pattern), placeholder)
}

func matchesAny(patterns []string, namespace, value string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = names.Normalize(pattern)
		if address, err := netip.ParseAddr(value); err == nil {
			if prefix, err := netip.ParsePrefix(pattern); err == nil {
				return prefix.Contains(address)
			}
			if exact, err := netip.ParseAddr(pattern); err == nil {
				return exact == address
			}
		}
		// A malformed pattern matches nothing, and the policy's status names it.
		matched, _ := path.Match(strings.ReplaceAll(pattern, placeholder, namespace), strings.ToLower(value))
		return matched
	})
}

// mistakes describes the parts of a policy that can match nothing.
func mistakes(policy *spec) (found []string) {
	if _, err := metav1.LabelSelectorAsSelector(policy.NamespaceSelector); err != nil {
		found = append(found, "spec.namespaceSelector: "+err.Error())
	}
	for _, what := range []subject{namespaceNames, tags, hostnames, egressTargets, funnels, pods, proxyClasses} {
		for i, written := range what.patterns(policy) {
			pattern := strings.ReplaceAll(names.Normalize(written), placeholder, "namespace")
			if _, err := netip.ParsePrefix(pattern); err == nil && what.field == egressTargets.field {
				continue
			}
			if _, err := path.Match(pattern, ""); err != nil || !what.form.MatchString(pattern) {
				found = append(found, fmt.Sprintf("spec.%s[%d]: %.100q matches nothing; write %s, which may have * and %s",
					what.field, i, written, what.wants, placeholder))
			}
		}
	}
	return found
}
