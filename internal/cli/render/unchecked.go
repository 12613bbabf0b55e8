package render

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// noteUnread tells of what gave no objects to check.
func (c *cluster) noteUnread(unread []input.Unread) {
	for _, item := range unread {
		switch {
		case item.Broken:
			c.note(Error, &item.Source, item.What, reasons.Unreadable, item.Advice)
		case item.MentionsTailscale:
			c.note(Note, &item.Source, item.What, reasons.NotChecked, "it mentions Tailscale and was not checked; "+item.Advice)
		default:
			c.note(Note, &item.Source, item.What, reasons.NotChecked, "it was passed over; "+item.Advice)
		}
	}
}

// supplyBackends stands in for the backends that the input may well have, but
// does not show. To call them missing would be a guess.
func (c *cluster) supplyBackends(installers []input.Installer) error {
	ingresses, err := all[networkingv1.Ingress](c, kinds.Ingress.Name)
	if err != nil {
		return err
	}
	assumed := map[apiserver.Key][]networkingv1.ServiceBackendPort{}
	var keys []apiserver.Key
	for _, ingress := range ingresses {
		owner := c.resource(kinds.Ingress.Name).Key(ingress.Namespace, ingress.Name)
		told := map[apiserver.Key]bool{}
		for _, backend := range c.backendsOf(ingress) {
			key := apiserver.Services.Key(ingress.Namespace, backend.Name)
			origin := c.likelyOrigin(key, c.given[owner].Build, installers)
			if origin == "" {
				continue
			}
			if !told[key] {
				c.noteAbout(owner, Note, reasons.NotChecked,
					fmt.Sprintf("its backend %q was not checked: it is taken to come from %s; pass the Service too", backend.Name, origin))
			}
			told[key], keys, assumed[key] = true, append(keys, key), append(assumed[key], backend.Port)
		}
	}
	for _, key := range keys {
		// No Service can have a name or a port that is not valid, and the Ingress is told that there is none.
		_ = c.ensure(key, apiserver.Encode(standIn(assumed[key])))
	}
	return nil
}

// backendsOf returns none for another controller's Ingress.
func (c *cluster) backendsOf(ingress *networkingv1.Ingress) (backends []*networkingv1.IngressServiceBackend) {
	ungrouped := c.options.Settings.ServesUngrouped() && ptr.Deref(ingress.Spec.IngressClassName, "") == c.options.Settings.IngressClass
	if !ungrouped && !metav1.HasAnnotation(ingress.ObjectMeta, names.AnnotationProxyGroup) {
		return nil
	}
	if fallback := ingress.Spec.DefaultBackend; fallback != nil {
		backends = append(backends, fallback.Service)
	}
	for _, rule := range ingress.Spec.Rules {
		if rule.HTTP != nil {
			for _, path := range rule.HTTP.Paths {
				backends = append(backends, path.Backend.Service)
			}
		}
	}
	return slices.DeleteFunc(backends, func(backend *networkingv1.IngressServiceBackend) bool { return backend == nil })
}

// likelyOrigin says where a Service that the cluster lacks may come from, or returns "".
func (c *cluster) likelyOrigin(service apiserver.Key, build string, installers []input.Installer) string {
	if c.server.Get(service) != nil {
		return ""
	}
	if object, given := c.given[service]; given {
		if len(c.variables[service.String()]) == 0 {
			return ""
		}
		return object.Source.String()
	}
	// One that stands beside the Ingress is the likeliest.
	beside := slices.DeleteFunc(slices.Clone(installers), func(installer input.Installer) bool { return installer.Build != build })
	for _, installer := range slices.Concat(beside, installers) {
		namespace := installer.Namespace
		if namespace == "" && installer.Build == "" {
			namespace = c.options.Namespace
		}
		if namespace == service.Namespace || namespace == "" && installer.Build == build {
			return installer.What + " at " + installer.Source.String()
		}
	}
	return ""
}

// dropUnsound removes the problems that say nothing sure about the tailnet: those
// that a made-up value may cause, and those of a folder's Services that neither
// ask for the tailnet nor are a backend.
func (c *cluster) dropUnsound() error {
	ingresses, err := all[networkingv1.Ingress](c, kinds.Ingress.Name)
	unrelated := map[string]bool{}
	for key, object := range c.given {
		unrelated[key.String()] = key.Resource == apiserver.Services && object.Found && !object.AsksForTailnet()
	}
	for _, ingress := range ingresses {
		for _, backend := range c.backendsOf(ingress) {
			delete(unrelated, apiserver.Services.Key(ingress.Namespace, backend.Name).String())
		}
	}
	c.problems = slices.DeleteFunc(c.problems, func(problem Problem) bool {
		return unrelated[problem.Object] && problem.Severity != Note || c.variables[problem.Object].mayCause(problem)
	})
	return err
}

// excuseVariants makes a note of a clash between two overlays of one manifest. They are as a rule for different clusters.
func (c *cluster) excuseVariants() {
	// variants has the objects of each manifest, by build.
	variants, given := map[input.Source]map[string][]string{}, map[string]input.Object{}
	for key, object := range c.given {
		if variants[object.Source] == nil {
			variants[object.Source] = map[string][]string{}
		}
		given[key.String()] = object
		variants[object.Source][object.Build] = append(variants[object.Source][object.Build], key.String())
	}
	for i := range c.problems {
		problem := &c.problems[i]
		object, named := given[problem.Object], func(other string) bool { return strings.Contains(problem.Message, other) }
		for build, others := range variants[object.Source] {
			if build != object.Build && problem.Severity != Note && slices.ContainsFunc(others, named) {
				problem.Severity, problem.Reason = Note, reasons.NotChecked
				problem.Message += "; two overlays build both from one manifest, so pass one cluster's manifests at a time"
			}
		}
	}
}

// standIn returns a Service that has the ports. One known by name gets a free number.
func standIn(ports []networkingv1.ServiceBackendPort) *corev1.Service {
	service, free := &corev1.Service{}, int32(80)
	for i, port := range ports {
		if slices.Contains(ports[:i], port) {
			continue
		}
		if port.Name == "" {
			port.Name = fmt.Sprint("port-", port.Number)
		}
		for ; port.Number == 0; free++ {
			if !slices.Contains(ports, networkingv1.ServiceBackendPort{Number: free}) {
				port.Number = free
			}
		}
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: port.Name, Port: port.Number})
	}
	return service
}
