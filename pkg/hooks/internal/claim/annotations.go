package claim

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// CheckHostname says what keeps a name from being a Tailscale Service's.
func CheckHostname(hostname string) error {
	switch {
	case len(hostname) > validation.DNS1123LabelMaxLength:
		return fmt.Errorf("hostname %.100q is over %d characters", hostname, validation.DNS1123LabelMaxLength)
	case len(validation.IsDNS1123Label(hostname)) > 0:
		return fmt.Errorf("hostname %q must be letters, digits and inner dashes", hostname)
	default:
		return nil
	}
}

// Annotations reads an object's annotations, and gathers what is wrong with them.
type Annotations struct {
	values map[string]string
	errors []error
}

// ReadAnnotations starts reading annotations.
func ReadAnnotations(values map[string]string) *Annotations { return &Annotations{values: values} }

// Get returns a normalized value.
func (a *Annotations) Get(key string) string { return names.Normalize(a.values[key]) }

// List returns the trimmed items of a comma-separated value.
func (a *Annotations) List(key string) []string {
	var items []string
	for item := range strings.SplitSeq(a.values[key], ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Bool returns a switch, or fallback if it is not set.
func (a *Annotations) Bool(key string, fallback bool) bool {
	switch value := a.Get(key); value {
	case "":
		return fallback
	case "true", "false":
		return value == "true"
	default:
		a.Reject(key, `must be "true" or "false"`)
		return fallback
	}
}

// Reject records what is wrong with an annotation.
func (a *Annotations) Reject(key, format string, args ...any) {
	a.errors = append(a.errors, fmt.Errorf("annotation %s: %.100q %s", key, a.values[key], fmt.Sprintf(format, args...)))
}

// Problem returns all that was rejected under one reason, or nil.
func (a *Annotations) Problem(reason string) *v1alpha1.Problem {
	if len(a.errors) == 0 {
		return nil
	}
	return v1alpha1.Problemf(reason, "%s", strings.ReplaceAll(errors.Join(a.errors...).Error(), "\n", "; "))
}

// Offer returns the part of an offer that Ingresses and Services set alike.
// Failing over to another cluster is a way of asking to share the name.
func (a *Annotations) Offer(config settings.Settings) v1alpha1.Offer {
	offer := v1alpha1.Offer{Tags: a.tags(config.DefaultTags), RetainSeconds: int64(a.retention(config.MaxRetention).Seconds())}
	failover := a.Bool(names.AnnotationFailover, false)
	offer.Exclusive = a.Bool(names.AnnotationExclusive, config.Exclusive && !failover)
	offer.StaysShared = offer.Exclusive && a.Get(names.AnnotationExclusive) != "true"
	return offer
}

var tagPattern = regexp.MustCompile(`^(?i:tag):([a-zA-Z][a-zA-Z0-9-]*)$`)

// tags returns none if the annotation cannot be read.
func (a *Annotations) tags(fallback []string) []string {
	tags := slices.Clone(fallback)
	if _, set := a.values[names.AnnotationTags]; set {
		tags = a.List(names.AnnotationTags)
		if len(tags) == 0 || slices.ContainsFunc(tags, func(tag string) bool { return !tagPattern.MatchString(tag) }) {
			a.Reject(names.AnnotationTags, "must be tags separated by commas, each tag: and a letter, then letters, digits and dashes")
			return nil
		}
		for i, tag := range tags {
			tags[i] = tagPattern.ReplaceAllString(tag, "tag:$1")
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

func (a *Annotations) retention(limit time.Duration) time.Duration {
	value := a.Get(names.AnnotationRetain)
	if value == "" {
		return 0
	}
	duration, err := time.ParseDuration(value)
	if text, found := strings.CutSuffix(value, "d"); found {
		var days uint64
		days, err = strconv.ParseUint(text, 10, 16)
		duration = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || duration < 0 || duration > limit {
		a.Reject(names.AnnotationRetain, "must be a duration such as 30m, 12h or 7d, of at most %gh", limit.Hours())
		return 0
	}
	return duration
}

// Device returns the part of a device that Ingresses and Services set alike.
func (a *Annotations) Device(labels map[string]string, config settings.Settings) *v1alpha1.Device {
	class := cmp.Or(names.Normalize(labels[names.KeyProxyClass]), a.Get(names.KeyProxyClass))
	return &v1alpha1.Device{Tags: a.tags(config.DefaultTags), ProxyClass: class}
}
