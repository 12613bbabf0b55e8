package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"tailscale.com/tailcfg"
)

const day = 24 * time.Hour

// The kinds of value that settings have.
var (
	filePath = syntax[string]{name: "file", parse: func(text string) (string, error) { return text, nil }}
	dnsLabel = dnsSyntax(validation.IsDNS1123Label, "up to 63 letters, digits and inner dashes")
	dnsName  = dnsSyntax(validation.IsDNS1123Subdomain, "labels of letters, digits and inner dashes, joined by dots")
	// An identifier is compared as it is by other operators, so its case is kept.
	identifier  = matching("id", `^[[:graph:]]{1,253}$`, "up to 253 ASCII characters with no spaces")
	imageName   = matching("image", `^[a-zA-Z0-9\[][\w.:@/\[\]+-]*$`, "an image reference, such as tailscale/tailscale:stable")
	serverURL   = syntax[string]{name: "url", parse: parseServerURL}
	address     = syntax[string]{name: "address", parse: parseAddress}
	tagList     = syntax[[]string]{name: "tags", parse: parseTags, format: func(tags []string) string { return strings.Join(tags, ",") }}
	identifiers = listOf("ids", identifier)
	onOrOff     = syntax[bool]{name: "bool", parse: parseSwitch}
	byteSize    = syntax[int64]{name: "size", parse: parseSize, format: formatSize}
)

// optional also takes empty text.
func optional(inner syntax[string]) syntax[string] {
	return syntax[string]{name: inner.name, parse: func(text string) (string, error) {
		if text == "" {
			return "", nil
		}
		return inner.parse(text)
	}}
}

func oneOf(choices ...string) syntax[string] {
	return syntax[string]{name: "string", parse: func(text string) (string, error) {
		if text = strings.ToLower(text); slices.Contains(choices, text) {
			return text, nil
		}
		return "", fmt.Errorf("want one of %s", strings.Join(choices, ", "))
	}}
}

func matching(name, pattern, want string) syntax[string] {
	expression := regexp.MustCompile(pattern)
	return syntax[string]{name: name, parse: func(text string) (string, error) {
		if !expression.MatchString(text) {
			return "", errors.New("want " + want)
		}
		return text, nil
	}}
}

func dnsSyntax(check func(string) []string, want string) syntax[string] {
	return syntax[string]{name: "name", parse: func(text string) (string, error) {
		if text = strings.ToLower(strings.Trim(text, ".")); len(check(text)) > 0 {
			return "", errors.New("want " + want)
		}
		return text, nil
	}}
}

func atLeast(least int) syntax[int] {
	return syntax[int]{name: "int", parse: func(text string) (int, error) {
		number, err := strconv.Atoi(text)
		if err != nil || number < least {
			return 0, fmt.Errorf("want a whole number, at least %d", least)
		}
		return number, nil
	}}
}

func durationFrom(least time.Duration) syntax[time.Duration] {
	return syntax[time.Duration]{name: "duration", format: formatDuration, parse: func(text string) (time.Duration, error) {
		text = strings.ToLower(text)
		duration, err := time.ParseDuration(text)
		if digits, inDays := strings.CutSuffix(text, "d"); inDays {
			var days uint64
			days, err = strconv.ParseUint(digits, 10, 16)
			duration = time.Duration(days) * day
		}
		if err != nil || duration < least {
			return 0, fmt.Errorf("want a duration such as 90s, 10m or 7d, at least %s", formatDuration(least))
		}
		return duration, nil
	}}
}

func formatDuration(duration time.Duration) string {
	switch {
	case duration > 0 && duration%day == 0:
		return fmt.Sprintf("%dd", duration/day)
	case duration > 0 && duration%time.Minute == 0:
		return fmt.Sprintf("%dm", duration/time.Minute)
	default:
		return duration.String()
	}
}

func parseSwitch(text string) (bool, error) {
	on, err := strconv.ParseBool(strings.ToLower(text))
	if err != nil {
		return false, errors.New("want true or false")
	}
	return on, nil
}

func parseSize(text string) (int64, error) {
	quantity, err := resource.ParseQuantity(strings.TrimSuffix(strings.ReplaceAll(text, " ", ""), "B"))
	if err != nil || quantity.CmpInt64(1<<10) < 0 || quantity.CmpInt64(math.MaxInt32<<4) > 0 {
		return 0, errors.New("want a size such as 128Mi, at least 1Ki and under 32Gi")
	}
	return quantity.Value(), nil
}

func formatSize(size int64) string { return resource.NewQuantity(size, resource.BinarySI).String() }

func parseTags(text string) ([]string, error) {
	tags := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if len(tags) == 0 {
		return nil, errors.New("want at least one tag, such as tag:k8s")
	}
	for i, tag := range tags {
		// The name keeps its case, as it does in an annotation.
		if prefix, name, found := strings.Cut(tag, ":"); found {
			tags[i] = strings.ToLower(prefix) + ":" + name
		}
		if err := tailcfg.CheckTag(tags[i]); err != nil {
			return nil, fmt.Errorf("%q: %w", tag, err)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags), nil
}

// listOf takes values that are separated by commas or spaces.
func listOf(name string, inner syntax[string]) syntax[[]string] {
	format := func(values []string) string { return strings.Join(values, ",") }
	return syntax[[]string]{name: name, format: format, parse: func(text string) ([]string, error) {
		var values []string
		for field := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
			value, err := inner.parse(field)
			if err != nil {
				return nil, fmt.Errorf("%.100q: %w", field, err)
			}
			values = append(values, value)
		}
		return values, nil
	}}
}

func parseServerURL(text string) (string, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") ||
		parsed.User != nil || parsed.RawQuery+parsed.Fragment != "" {
		return "", errors.New("want an http or https URL with no user and no query")
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host) + strings.TrimRight(parsed.EscapedPath(), "/"), nil
}

func parseAddress(text string) (string, error) {
	host, port, splitErr := net.SplitHostPort(text)
	if _, portErr := strconv.ParseUint(port, 10, 16); cmp.Or(splitErr, portErr) != nil {
		return "", errors.New("want host:port or :port")
	}
	return net.JoinHostPort(strings.ToLower(host), port), nil
}
