package gateway

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

func httpMatch(written gatewayapi.HTTPMatch) (routing.Match, error) {
	match := routing.Match{Path: cmp.Or(written.Path.Value, "/"), Exact: written.Path.Type == "Exact", Method: written.Method}
	var badPath, badHeader, badQuery error
	if !match.Exact && cmp.Or(written.Path.Type, "PathPrefix") != "PathPrefix" {
		badPath = fmt.Errorf("path has the type %s, and only Exact and PathPrefix are supported", written.Path.Type)
	}
	match.Headers, badHeader = pairs("headers", written.Headers, strings.EqualFold)
	match.Query, badQuery = pairs("queryParams", written.QueryParams, func(a, b string) bool { return a == b })
	return match, cmp.Or(badPath, badHeader, badQuery, unknownField(written.Unknown))
}

// grpcMatch makes use of gRPC's paths, which are /<service>/<method>.
func grpcMatch(written gatewayapi.GRPCMatch) (routing.Match, error) {
	method := written.Method
	match := routing.Match{Path: "/" + method.Service}
	switch {
	case method.Method == "":
	case method.Service == "":
		match.PathSuffix = "/" + method.Method
	default:
		match.Path, match.Exact = match.Path+"/"+method.Method, true
	}
	var badHeader error
	match.Headers, badHeader = pairs("headers", written.Headers, strings.EqualFold)
	return match, cmp.Or(onlyExact("method", method.Type), badHeader, unknownField(written.Unknown))
}

// pairs keeps the first entry for each name, as the specification asks.
func pairs(field string, written []gatewayapi.Comparison, same func(a, b string) bool) (read []routing.Pair, err error) {
	for _, entry := range written {
		if !slices.ContainsFunc(read, func(earlier routing.Pair) bool { return same(earlier.Name, entry.Name) }) {
			read, err = append(read, routing.Pair{Name: entry.Name, Value: entry.Value}), cmp.Or(err, onlyExact(field, entry.Type))
		}
	}
	return read, err
}

func onlyExact(field, written string) error {
	if cmp.Or(written, "Exact") == "Exact" {
		return nil
	}
	return fmt.Errorf("%s has the type %s, and only Exact is supported", field, written)
}

func unknownField(unknown gatewayapi.Unknown) error {
	if len(unknown) == 0 {
		return nil
	}
	return fmt.Errorf("%.100s is not supported", slices.Min(slices.Collect(maps.Keys(unknown))))
}
