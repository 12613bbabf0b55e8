package input

import (
	"errors"
	"fmt"
	"strings"
)

// flatten returns the objects in a value, which may be one, a List or an array.
func flatten(value any) ([]map[string]any, error) {
	switch value := value.(type) {
	case nil:
		return nil, nil
	case []any:
		return flattenItems(value)
	case map[string]any:
		return flattenObject(value)
	default:
		return nil, errors.New("want a Kubernetes object, found plain text")
	}
}

func flattenItems(items []any) (objects []map[string]any, _ error) {
	for i, item := range items {
		switch item.(type) {
		case []any, map[string]any:
			found, err := flatten(item)
			if err != nil {
				return nil, fmt.Errorf("item %d: %w", i+1, err)
			}
			objects = append(objects, found...)
		}
	}
	return objects, nil
}

func flattenObject(fields map[string]any) ([]map[string]any, error) {
	apiVersion, _ := fields["apiVersion"].(string)
	kind, _ := fields["kind"].(string)
	items, hasItems := fields["items"].([]any)
	switch {
	case strings.HasSuffix(kind, "List") && hasItems:
		inherit(items, apiVersion, strings.TrimSuffix(kind, "List"))
		return flattenItems(items)
	case apiVersion != "" && kind != "":
		return []map[string]any{fields}, nil
	case fields["metadata"] == nil:
		return nil, nil
	case kind == "":
		return nil, errors.New("the object has no kind")
	default:
		return nil, errors.New("the object has no apiVersion")
	}
}

// inherit completes the items of a typed list, which the API server sends without a kind.
func inherit(items []any, apiVersion, kind string) {
	for _, item := range items {
		if fields, ok := item.(map[string]any); ok && fields["kind"] == nil && kind != "" {
			fields["apiVersion"], fields["kind"] = apiVersion, kind
		}
	}
}
