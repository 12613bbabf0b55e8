package router

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

// index finds the first entry whose conditions all hold. It is a tree that branches on the value of a field, so a search
// costs one lookup for each field that it meets, however many entries there are.
type index struct {
	// position is that of the first entry whose conditions end here, if filled is set.
	position int
	filled   bool
	branches []branch
}

type branch struct {
	field   field
	byValue map[string]*index
}

type condition struct {
	field field
	value string
}

// field is a part of a request.
type field struct {
	kind fieldKind
	n    int
	name string
}

type fieldKind int

const (
	wholeHostname fieldKind = iota
	// hostnameSuffix is the last n labels of a hostname that has more.
	hostnameSuffix
	// pathSegment is segment n.
	pathSegment
	// pathShape is what an exact match asks beyond a prefix: the number of segments, and whether a slash ends them.
	pathShape
	// pathSuffix is the last n bytes.
	pathSuffix
	method
	header
	queryParameter
)

// add must be called in the order of the positions.
func (x *index) add(conditions []condition, position int) {
	for _, c := range conditions {
		i := slices.IndexFunc(x.branches, func(b branch) bool { return b.field == c.field })
		if i < 0 {
			i, x.branches = len(x.branches), append(x.branches, branch{c.field, map[string]*index{}})
		}
		byValue := x.branches[i].byValue
		if byValue[c.value] == nil {
			byValue[c.value] = &index{}
		}
		x = byValue[c.value]
	}
	if !x.filled {
		x.position, x.filled = position, true
	}
}

func (x *index) first(s *subject) (position int, found bool) {
	position, found = x.position, x.filled
	for _, b := range x.branches {
		value, has := s.value(b.field)
		if next := b.byValue[value]; has && next != nil {
			if other, holds := next.first(s); holds && (!found || other < position) {
				position, found = other, true
			}
		}
	}
	return position, found
}

func hostnameConditions(pattern string) []condition {
	pattern = strings.TrimSuffix(strings.ToLower(pattern), ".")
	if suffix, wild := strings.CutPrefix(pattern, "*."); wild {
		return []condition{{field{kind: hostnameSuffix, n: strings.Count(pattern, ".")}, suffix}}
	} else if pattern != "" {
		return []condition{{field{kind: wholeHostname}, pattern}}
	}
	return nil
}

func ruleConditions(rule *routing.Rule) []condition {
	conditions, match := hostnameConditions(rule.Hostname), &rule.Match
	path := decodePath(match.Path)
	segments := splitPath(path)
	for i, segment := range segments {
		conditions = append(conditions, condition{field{kind: pathSegment, n: i}, segment})
	}
	if match.Exact {
		conditions = append(conditions, condition{field{kind: pathShape}, shape(path, segments)})
	}
	if match.PathSuffix != "" {
		conditions = append(conditions, condition{field{kind: pathSuffix, n: len(match.PathSuffix)}, match.PathSuffix})
	}
	if match.Method != "" {
		conditions = append(conditions, condition{field{kind: method}, match.Method})
	}
	for _, pair := range match.Headers {
		conditions = append(conditions, condition{field{kind: header, name: http.CanonicalHeaderKey(pair.Name)}, pair.Value})
	}
	for _, pair := range match.Query {
		conditions = append(conditions, condition{field{kind: queryParameter, name: pair.Name}, pair.Value})
	}
	return conditions
}

// subject is a request as matches see it. For a listener's match, it has only a hostname.
type subject struct {
	hostname string
	segments []string
	request  *http.Request
	query    url.Values
}

func (s *subject) value(f field) (_ string, has bool) {
	switch f.kind {
	case wholeHostname:
		return s.hostname, true
	case hostnameSuffix:
		dot := len(s.hostname)
		for range f.n {
			if dot = strings.LastIndexByte(s.hostname[:dot], '.'); dot <= 0 {
				return "", false
			}
		}
		return s.hostname[dot+1:], true
	case pathSegment:
		if f.n >= len(s.segments) {
			return "", false
		}
		return s.segments[f.n], true
	case pathShape:
		return shape(s.request.URL.Path, s.segments), true
	case pathSuffix:
		path := s.request.URL.Path
		return path[max(0, len(path)-f.n):], true
	case method:
		return s.request.Method, true
	case header:
		if f.name == "Host" {
			return s.request.Host, true
		}
		values, has := s.request.Header[f.name]
		return strings.Join(values, ","), has
	default:
		if s.query == nil {
			s.query = s.request.URL.Query()
		}
		return s.query.Get(f.name), s.query.Has(f.name)
	}
}

// cleanHostname drops a host's port and final dot, and its letter case.
func cleanHostname(host string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}

// decodePath takes a path that is not valid in a URL, such as /100%, as it is.
func decodePath(path string) string {
	if decoded, err := url.PathUnescape(path); err == nil {
		return decoded
	}
	return path
}

// splitPath takes a decoded path, and leaves out its empty segments. Like the stock proxy, the router so gives //admin and
// /admin%2Fusers to the rule for /admin, which is how many backends would read them.
func splitPath(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

func shape(path string, segments []string) string {
	if len(segments) > 0 && strings.HasSuffix(path, "/") {
		return strconv.Itoa(len(segments)) + "/"
	}
	return strconv.Itoa(len(segments))
}

// hasDotSegment reports whether a backend might resolve a decoded path to one that another rule guards.
// Some backends take a backslash for a slash, and some drop what follows a semicolon in a segment.
func hasDotSegment(path string) bool {
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		if segment, _, _ = strings.Cut(segment, ";"); segment == "." || segment == ".." {
			return true
		}
	}
	return false
}
