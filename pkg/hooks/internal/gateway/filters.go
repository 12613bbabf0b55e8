package gateway

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

func readFilters(written []gatewayapi.Filter) (filters []routing.Filter, err error) {
	for i, filter := range written {
		var next routing.Filter
		switch filter.Type {
		case "RequestHeaderModifier":
			next.RequestHeaders = headerChange(filter.RequestHeaderModifier)
		case "ResponseHeaderModifier":
			next.ResponseHeaders = headerChange(filter.ResponseHeaderModifier)
		case "RequestRedirect":
			next.Redirect = target(filter.RequestRedirect)
		case "URLRewrite":
			next.Rewrite = target(filter.URLRewrite)
		}
		if next == (routing.Filter{}) {
			return nil, fmt.Errorf("filters[%d], of type %.100s, is not supported", i, filter.Type)
		}
		filters = append(filters, next)
	}
	return filters, nil
}

func headerChange(written *gatewayapi.HeaderFilter) *routing.HeaderChange {
	if written == nil {
		return nil
	}
	change := &routing.HeaderChange{Remove: written.Remove}
	for _, header := range written.Set {
		change.Set = append(change.Set, routing.Pair(header))
	}
	for _, header := range written.Add {
		change.Add = append(change.Add, routing.Pair(header))
	}
	return change
}

// target returns nil for a change of the path that it does not know. An empty path means "/".
func target(written *gatewayapi.Target) *routing.Target {
	if written == nil {
		return nil
	}
	read := &routing.Target{Scheme: written.Scheme, Hostname: written.Hostname, Port: written.Port, Status: written.StatusCode}
	switch path := written.Path; path.Type {
	case "":
	case "ReplaceFullPath":
		read.Path = new(cmp.Or(path.ReplaceFullPath, "/"))
	case "ReplacePrefixMatch":
		read.Prefix = new(cmp.Or(path.ReplacePrefixMatch, "/"))
	default:
		return nil
	}
	return read
}

func milliseconds(field, written string) (int64, error) {
	duration, err := time.ParseDuration(cmp.Or(written, "0s"))
	if err != nil || duration < 0 {
		return 0, fmt.Errorf("timeouts.%s must be a duration such as 10s or 500ms", field)
	}
	return duration.Milliseconds(), nil
}
