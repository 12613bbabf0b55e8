//go:build linux

package kubelet

import (
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// variables is a container's environment.
type variables map[string]string

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces $(NAME) where NAME is already defined. $$ is a dollar sign.
func (v variables) expand(text string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		if value, defined := v[match[2:len(match)-1]]; defined {
			return value
		}
		return match
	})
}

func (w *worker) environment(container *corev1.Container, image Image) (variables, error) {
	environment := variables{
		"PATH":                          "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
		"HOME":                          "/",
		"KUBERNETES_SERVICE_HOST":       w.apiServer,
		"KUBERNETES_SERVICE_PORT":       "443",
		"KUBERNETES_SERVICE_PORT_HTTPS": "443",
	}
	for _, setting := range image.Env {
		name, value, _ := strings.Cut(setting, "=")
		environment[name] = value
	}
	for _, variable := range container.Env {
		value := environment.expand(variable.Value)
		if variable.ValueFrom != nil {
			var err error
			if value, err = w.field(variable.ValueFrom.FieldRef); err != nil {
				return nil, fmt.Errorf("%s: %w", variable.Name, err)
			}
		}
		environment[variable.Name] = value
	}
	return environment, nil
}

// field is the downward API.
func (w *worker) field(selector *corev1.ObjectFieldSelector) (string, error) {
	first, second := w.addresses()
	fields := map[string]string{
		"metadata.name":      w.pod.Name,
		"metadata.namespace": w.pod.Namespace,
		"metadata.uid":       string(w.pod.UID),
		"spec.nodeName":      NodeName,
		"status.podIP":       first,
		"status.podIPs":      first + "," + second,
	}
	if selector == nil || fields[selector.FieldPath] == "" {
		return "", fmt.Errorf("this kubelet does not support the source %v", selector)
	}
	return fields[selector.FieldPath], nil
}
