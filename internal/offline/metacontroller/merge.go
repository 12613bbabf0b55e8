package metacontroller

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// mergeKeys are the fields by which the default apply tells a list's items
// apart, in order of preference. It does not check that their values are unique.
var mergeKeys = []string{"containerPort", "port", "mountPath", "name", "uid", "ip", "path"}

// mergeFields is the default apply's three-way merge. It changes none of its arguments.
func mergeFields(live, previous, desired apiserver.Fields) apiserver.Fields {
	merged := maps.Clone(live)
	for name := range previous {
		delete(merged, name)
	}
	for name, value := range desired {
		merged[name] = mergeValue(live[name], previous[name], value)
	}
	return merged
}

func mergeValue(live, previous, desired any) any {
	switch live := live.(type) {
	case apiserver.Fields:
		previous, _ := previous.(apiserver.Fields)
		desired, _ := desired.(apiserver.Fields)
		return mergeFields(live, previous, desired)
	case []any:
		previous, _ := previous.([]any)
		desired, _ := desired.([]any)
		return mergeLists(live, previous, desired)
	default:
		return desired
	}
}

func mergeLists(live, previous, desired []any) []any {
	all := slices.Concat(live, previous, desired)
	found := slices.IndexFunc(mergeKeys, func(key string) bool {
		return !slices.ContainsFunc(all, func(item any) bool {
			fields, _ := item.(apiserver.Fields)
			return fields[key] == nil
		})
	})
	if found < 0 {
		return desired
	}

	identity := func(item any) string { return fmt.Sprint(item.(apiserver.Fields)[mergeKeys[found]]) }
	byIdentity := func(list []any) apiserver.Fields {
		items := apiserver.Fields{}
		for _, item := range list {
			items[identity(item)] = item
		}
		return items
	}
	items, placed := mergeFields(byIdentity(live), byIdentity(previous), byIdentity(desired)), map[string]bool{}
	merged := []any{}
	for i, item := range slices.Concat(live, desired) {
		if id := identity(item); items[id] != nil && (i < len(live) || !placed[id]) {
			merged, placed[id] = append(merged, items[id]), true
		}
	}
	return merged
}
