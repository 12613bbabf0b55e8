package flags

import (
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

	"github.com/distribution/reference"
	"github.com/prometheus/common/model"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"tailscale.com/tailcfg"
)

// Syntax turns what a user typed into a clean value, and back.
type Syntax[T any] struct {
	name   string
	parse  func(string) (T, error)
	format func(T) string
}

// Of returns the value of a flag that sets target.
func (s Syntax[T]) Of(target *T) pflag.Value { return &value[T]{s, target} }

type value[T any] struct {
	Syntax[T]
	target *T
}

func (v *value[T]) Type() string { return v.name }

func (v *value[T]) String() string {
	if v.format == nil {
		return fmt.Sprint(*v.target)
	}
	return v.format(*v.target)
}

func (v *value[T]) Set(text string) error {
	parsed, err := v.parse(strings.TrimSpace(text))
	if err == nil {
		*v.target = parsed
	}
	return err
}

// newSyntax returns a syntax whose one error says what is wanted.
func newSyntax[T any](name, want string, parse func(string) (value T, valid bool)) Syntax[T] {
	return Syntax[T]{name: name, parse: func(text string) (T, error) {
		value, valid := parse(text)
		if !valid {
			return value, errors.New("want " + want)
		}
		return value, nil
	}}
}

// The kinds of value that settings have.
var (
	File     = newSyntax("file", "a path", func(text string) (string, bool) { return text, true })
	DNSLabel = dnsSyntax(validation.IsDNS1123Label, "up to 63 letters, digits and inner dashes")
	DNSName  = dnsSyntax(validation.IsDNS1123Subdomain, "labels of letters, digits and inner dashes, joined by dots")
	// Identifier keeps the letter case, since other operators compare an ID as it is.
	Identifier = newSyntax("id", "up to 253 ASCII characters with no spaces", func(text string) (string, bool) {
		return text, identifierPattern.MatchString(text)
	})
	Switch = newSyntax("bool", "true or false", func(text string) (bool, bool) {
		on, err := strconv.ParseBool(strings.ToLower(text))
		return on, err == nil
	})
	Address = newSyntax("address", "host:port or :port", func(text string) (string, bool) {
		host, port, splitErr := net.SplitHostPort(text)
		_, portErr := strconv.ParseUint(port, 10, 16)
		return net.JoinHostPort(strings.ToLower(host), port), splitErr == nil && portErr == nil
	})
	ServerURL = newSyntax("url", "an http or https URL with no user and no query", parseServerURL)
	Size      = Syntax[int64]{name: "size", parse: parseSize, format: FormatSize}

	image = newSyntax("image", "an image reference, such as tailscale/tailscale:stable", func(text string) (string, bool) {
		_, err := reference.ParseNormalizedNamed(text)
		return text, err == nil
	})
	// logLevel also takes "dev", the stock operator's most verbose level.
	logLevel = Syntax[string]{name: "level", parse: func(text string) (string, error) {
		if strings.EqualFold(text, "dev") {
			return "debug", nil
		}
		return OneOf("debug", "info", "warn", "error").parse(text)
	}}
	tags = Syntax[[]string]{name: "tags", parse: parseTags, format: formatList}

	identifierPattern = regexp.MustCompile(`^[[:graph:]]{1,253}$`)
)

// Optional also takes empty text.
func Optional(inner Syntax[string]) Syntax[string] {
	return Syntax[string]{name: inner.name, parse: func(text string) (string, error) {
		if text == "" {
			return "", nil
		}
		return inner.parse(text)
	}}
}

// OneOf takes one of some words, in any letter case.
func OneOf(choices ...string) Syntax[string] {
	return newSyntax("string", "one of "+strings.Join(choices, ", "), func(text string) (string, bool) {
		text = strings.ToLower(text)
		return text, slices.Contains(choices, text)
	})
}

// AtLeast takes a whole number.
func AtLeast(least int) Syntax[int] {
	return newSyntax("int", fmt.Sprint("a whole number, at least ", least), func(text string) (int, bool) {
		number, err := strconv.Atoi(text)
		return number, err == nil && number >= least
	})
}

// DurationFrom takes a duration as Prometheus writes it, which may count days.
func DurationFrom(least time.Duration) Syntax[time.Duration] {
	format := func(duration time.Duration) string { return model.Duration(duration).String() }
	syntax := newSyntax("duration", "a duration such as 90s, 1h30m or 7d, at least "+format(least), func(text string) (time.Duration, bool) {
		duration, err := model.ParseDuration(strings.ToLower(text))
		return time.Duration(duration), err == nil && time.Duration(duration) >= least
	})
	syntax.format = format
	return syntax
}

func dnsSyntax(check func(string) []string, want string) Syntax[string] {
	return newSyntax("name", want, func(text string) (string, bool) {
		text = strings.ToLower(strings.Trim(text, "."))
		return text, len(check(text)) == 0
	})
}

// listOf takes values that are separated by commas or spaces.
func listOf(name string, inner Syntax[string]) Syntax[[]string] {
	parse := func(text string) ([]string, error) { return parseList(text, inner.parse) }
	return Syntax[[]string]{name: name, parse: parse, format: formatList}
}

func parseList(text string, parse func(string) (string, error)) (values []string, _ error) {
	for field := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		value, err := parse(field)
		if err != nil {
			return nil, fmt.Errorf("%.100q: %w", field, err)
		}
		values = append(values, value)
	}
	return values, nil
}

func formatList(values []string) string { return strings.Join(values, ",") }

func parseTags(text string) ([]string, error) {
	parsed, err := parseList(text, func(tag string) (string, error) {
		// The name after the prefix keeps its case, as it does in an annotation.
		if prefix, name, found := strings.Cut(tag, ":"); found {
			tag = strings.ToLower(prefix) + ":" + name
		}
		return tag, tailcfg.CheckTag(tag)
	})
	if err == nil && len(parsed) == 0 {
		err = errors.New("want at least one tag, such as tag:k8s")
	}
	slices.Sort(parsed)
	return slices.Compact(parsed), err
}

func parseSize(text string) (int64, error) {
	quantity, err := resource.ParseQuantity(strings.TrimSuffix(strings.ReplaceAll(text, " ", ""), "B"))
	if err != nil || quantity.CmpInt64(1<<10) < 0 || quantity.CmpInt64(math.MaxInt32<<4) > 0 {
		return 0, errors.New("want a size such as 128Mi, at least 1Ki and under 32Gi")
	}
	return quantity.Value(), nil
}

// FormatSize writes a number of bytes as [Size] reads it.
func FormatSize(size int64) string { return resource.NewQuantity(size, resource.BinarySI).String() }

func parseServerURL(text string) (string, bool) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") ||
		parsed.User != nil || parsed.RawQuery+parsed.Fragment != "" {
		return "", false
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host) + strings.TrimRight(parsed.EscapedPath(), "/"), true
}
