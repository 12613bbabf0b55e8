package ignored

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// sourceRanges is the field of a Service's spec that limits who may connect.
const sourceRanges = "loadBalancerSourceRanges"

// protections sorts other controllers' annotations by their names. Those that only
// tune, such as timeouts and body sizes, match none.
var protections = []struct {
	name *regexp.Regexp
	what string
}{
	{regexp.MustCompile(`auth-tls|client-(ca|crl|cert)|mtls|mutual-auth|tls\.options$|ssl-profile$`), "client certificates"},
	{regexp.MustCompile(`auth($|[^o]|oriz)|jwt|oidc|saml|^allowed_|^policy$`), "a login"},
	{
		regexp.MustCompile(`(allow|white|deny|black|block)[-_]?list|source-range|inbound-cidrs|allowed-(ip|service-tags)|` +
			`security-group(s|-prefix-lists)$|(allow|deny)-rules$|(allow|block)-methods$|acl`),
		"an allow-list",
	},
	{
		regexp.MustCompile(`middlewares|plugin|snippet|skipper-(filter|predicate|routes)|^config-(backend|frontend)|` +
			`^(traffic-policy|policies|modules)$|modsecurity|owasp|waf`),
		"processing that may include a login",
	},
}

// exemptions match a protection's pattern, and only lift a limit on the rate of requests.
var exemptions = regexp.MustCompile(`limit.*(allow|white)[-_]?list`)

// limiting are our own annotations that keep someone out: by the tailnet's rules for
// a tag, by the choice of tailnet, by refusing other clusters, or by closing ports.
var limiting = []string{names.AnnotationTags, names.AnnotationProxyGroup, names.AnnotationExclusive, names.AnnotationTCPForward}

// Protection is what an object asks for that would keep someone out, and that the proxies cannot give.
type Protection struct {
	// Refusal is set unless the owner has listed every such setting in names.AnnotationPolicySuffices.
	Refusal *v1alpha1.Problem
	// Waived are the settings that are listed. The tailnet's policy does not cover Funnel.
	Waived []string
}

// ProtectionOf reads an Ingress, or a Service and its spec.loadBalancerSourceRanges. groupOnly
// are annotations of ours that limit access, and that do nothing because the object is on a device.
func ProtectionOf(object *metav1.ObjectMeta, ranges []string, groupOnly ...string) (found Protection) {
	asked := map[string]string{}
	for _, key := range groupOnly {
		if asksForSomething(object.Annotations[key]) {
			asked[key] = "annotation " + key + " needs a ProxyGroup"
		}
	}
	for key, value := range object.Annotations {
		if what := protectionIn(object, key, value); what != "" {
			asked[key] = "annotation " + key + " " + what
		}
	}
	for _, key := range limiting {
		if asksForSomething(object.Labels[key]) && !metav1.HasAnnotation(*object, key) {
			asked[key] = "label " + key + " must be an annotation"
		}
	}
	if len(ranges) > 0 && !admitsEveryone(ranges) {
		asked["spec."+sourceRanges] = "spec." + sourceRanges + " asks for an allow-list"
	}

	listed := sets.New(strings.FieldsFunc(strings.ToLower(object.Annotations[names.AnnotationPolicySuffices]), isSeparator)...)
	var causes []string
	for _, key := range slices.Sorted(maps.Keys(asked)) {
		if lower := strings.ToLower(key); listed.HasAny(lower, strings.TrimPrefix(lower, "spec.")) {
			found.Waived = append(found.Waived, key)
		} else {
			causes = append(causes, asked[key])
		}
	}
	if len(causes) > 0 {
		found.Refusal = v1alpha1.Problemf(reasons.UnsupportedProtection,
			"not served, because the proxies cannot give this protection: %.700s. Correct or remove it, or make that controller the backend. "+
				"If the tailnet's policy is protection enough, list each key in the annotation %s",
			strings.Join(causes, "; "), names.AnnotationPolicySuffices)
	}
	return found
}

// protectionIn says what protection an annotation asks for, or returns "".
func protectionIn(object *metav1.ObjectMeta, key, value string) string {
	if _, known := annotations[key]; known || !asksForSomething(value) {
		return ""
	}
	if meant := nearMiss(key); meant != "" && !metav1.HasAnnotation(*object, meant) {
		return "looks like a misspelling of " + meant
	}
	name := ForeignName(key)
	if name == "" || exemptions.MatchString(name) {
		return ""
	}
	for _, protection := range protections {
		if !protection.name.MatchString(name) {
			continue
		}
		if !denials.MatchString(name) && admitsEveryone(strings.FieldsFunc(value, isSeparator)) {
			return ""
		}
		return "asks for " + protection.what
	}
	return ""
}

// denials match the annotations that list who is kept out. In those, a range that covers everyone still asks for protection.
var denials = regexp.MustCompile(`deny|black|block`)

// nearMiss returns the limiting annotation that an unknown key was meant to be, or "".
func nearMiss(key string) string {
	const typos = 2
	near := func(a, b string) bool {
		return max(len(a)-len(b), len(b)-len(a)) <= typos && levenshtein.ComputeDistance(a, b) <= typos
	}
	key = strings.ToLower(key)
	prefix, _, _ := strings.Cut(key, "/")
	ours := ownPrefix.MatchString(key) || near(prefix, settings.StockAPIGroup) || near(prefix, settings.OwnAPIGroup)
	for _, meant := range limiting {
		if near(key, meant) || (ours && near(nameOf(key), nameOf(meant))) {
			return meant
		}
	}
	return ""
}

// admitsEveryone is true of an allow-list that has all of IPv4, which charts write as their default.
func admitsEveryone(ranges []string) bool {
	return slices.ContainsFunc(ranges, func(text string) bool { return strings.TrimSpace(text) == "0.0.0.0/0" })
}

func isSeparator(r rune) bool { return r == ',' || unicode.IsSpace(r) }
