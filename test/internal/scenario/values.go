package scenario

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// object is any JSON object.
type object = map[string]any

// variables are the values that a scenario has captured.
type variables map[string]any

var variablePattern = regexp.MustCompile(`\$(\$|[a-z][a-zA-Z0-9]*)`)

func (v variables) expand(text string) (expanded string, err error) {
	expanded = variablePattern.ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		value, known := v[reference[1:]]
		if !known {
			err = mistakef("%s was never captured", reference)
		}
		return show(value)
	})
	return expanded, err
}

// value turns a body into JSON values. A scalar that is just a variable takes its type.
func (v variables) value(node *yaml.Node) (any, error) {
	switch node.Kind {
	case yaml.AliasNode:
		return v.value(node.Alias)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, child := range node.Content {
			var err error
			if items[i], err = v.value(child); err != nil {
				return nil, err
			}
		}
		return items, nil
	case yaml.MappingNode:
		return v.fields(node)
	default:
		return v.scalar(node)
	}
}

func (v variables) fields(node *yaml.Node) (object, error) {
	fields := object{}
	for i := 0; i < len(node.Content); i += 2 {
		key, err := v.expand(node.Content[i].Value)
		if err == nil {
			fields[key], err = v.value(node.Content[i+1])
		}
		if err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func (v variables) scalar(node *yaml.Node) (any, error) {
	switch node.Tag {
	case "!!null", "!!bool", "!!int", "!!float":
		var value any
		err := node.Decode(&value)
		return toJSON(value), err
	}
	if name, isVariable := strings.CutPrefix(node.Value, "$"); isVariable {
		if value, known := v[name]; known {
			return value, nil
		}
	}
	return v.expand(node.Value)
}

// object is value for a body that must be a mapping. No body is an empty one.
func (v variables) object(node *yaml.Node) (object, error) {
	if node == nil {
		return object{}, nil
	}
	value, err := v.value(node)
	fields, isObject := value.(object)
	if err == nil && !isObject {
		err = mistakef("the body must be a mapping")
	}
	return fields, err
}

// toJSON returns a Go value as it would come back from an API server.
func toJSON(value any) (plain any) {
	_ = utiljson.Unmarshal(marshal(value), &plain) // It was just marshalled.
	return plain
}

func marshal(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // Only JSON values and API types get here.
	}
	return text
}

// show writes text as it is, and anything else as JSON.
func show(value any) string {
	if text, isText := value.(string); isText {
		return text
	}
	return string(marshal(value))
}

// field follows a path of keys, and returns nil if it leads nowhere.
func field(value any, path ...string) any {
	for _, key := range path {
		fields, _ := value.(object)
		value = fields[key]
	}
	return value
}

// A mistake is a fault in the scenario itself, which waiting will not cure.
type mistake struct{ error }

func mistakef(format string, args ...any) error { return mistake{fmt.Errorf(format, args...)} }

func isMistake(err error) bool {
	_, is := errors.AsType[mistake](err)
	return is
}
