package scenario

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

// objectView is an object with the data of a Secret or ConfigMap as text, all under data.
func objectView(item unstructured.Unstructured) object {
	view := item.DeepCopy().Object
	unstructured.RemoveNestedField(view, "metadata", "managedFields")
	key := map[string]string{"Secret": "data", "ConfigMap": "binaryData"}[item.GetKind()]
	encoded, _ := view[key].(object)
	for name, value := range encoded {
		text, _ := base64.StdEncoding.DecodeString(show(value))           // The API server checked it.
		_ = unstructured.SetNestedField(view, string(text), "data", name) // And that data is a mapping.
	}
	return view
}

func (r *run) tailnetView() object {
	tailnet := r.Tailnet()
	services, devices := object{}, object{}
	for _, service := range tailnet.Services() {
		view := toJSON(service).(object)
		view["owners"], _ = vipsvc.Owners(service) // A scenario may have garbled them.
		services[strings.TrimPrefix(service.Name, "svc:")] = view
	}
	for _, device := range tailnet.Devices() {
		name, _, _ := strings.Cut(device.Name, ".")
		devices[name] = object{"id": device.NodeID, "name": device.Name, "addresses": device.Addresses, "tags": device.Tags,
			"routes": device.AdvertisedRoutes}
	}
	issued := map[string]int{}
	for fqdn, count := range r.Sim().Issued() {
		issued[strings.TrimSuffix(fqdn, "."+tailnet.Suffix())] = count
	}
	return toJSON(object{
		"services":     services,
		"devices":      devices,
		"certificates": issued,
		"keysMinted":   tailnet.KeysMinted(),
		"liveKeys":     tailnet.LiveKeys(),
		"calls":        tailnet.Calls(),
		"writes":       tailnet.Writes(),
	}).(object)
}

// proxyView is what a replica was told, and what it reports in its state Secret.
func (r *run) proxyView(pod string) (object, error) {
	state, err := r.secretData(pod)
	if err != nil {
		return nil, err
	}
	view := object{"state": state, "config": nil}
	profile, _ := state["_current-profile"].(string)
	advertised, _ := field(parsed(state[profile]), "AdvertiseServices").([]any)
	var hostnames []string
	for _, service := range advertised {
		hostnames = append(hostnames, strings.TrimPrefix(show(service), "svc:"))
	}
	slices.Sort(hostnames)
	view["advertises"] = toJSON(hostnames)
	served := parsed(state["_serve_"+strings.TrimPrefix(profile, "profile-")])
	view["serves"], view["ports"] = byHostname(field(served, "Services")), field(served, "TCP")
	view["maps"] = byHostname(field(parsed(state["ingress-config.json"]), "configs"))
	view["egress"] = field(parsed(state["egress-services"]), "services")

	config, err := r.secretData(pod + "-config")
	for name, text := range config {
		if strings.HasSuffix(name, ".hujson") {
			view["config"] = parsed(text)
		}
	}
	return view, ignoreNotFound(err)
}

func (r *run) secretData(name string) (object, error) {
	secret, err := r.get(mustKind("Secret").ref(proxyNamespace, name))
	if err != nil {
		return nil, err
	}
	data, _ := objectView(*secret)["data"].(object)
	return data, nil
}

func byHostname(services any) object {
	entries, _ := services.(object)
	view := object{}
	for name, entry := range entries {
		view[strings.TrimPrefix(name, "svc:")] = entry
	}
	return view
}

// problems returns the "Reason: message" lines of an object's status annotation and conditions.
func problems(item *unstructured.Unstructured) []string {
	var lines []string
	if text := item.GetAnnotations()[names.AnnotationStatus]; text != "" {
		lines = strings.Split(text, "\n")
	}
	for _, condition := range conditions(item) {
		lines = append(lines, condition.Reason+": "+condition.Message)
	}
	parents, _ := field(item.Object, "status", "parents").([]any)
	for _, entry := range parents {
		lines = append(lines, problems(&unstructured.Unstructured{Object: object{"status": entry}})...)
	}
	return lines
}

func identify(item unstructured.Unstructured) string {
	text := mustKind(item.GetKind()).ref(item.GetNamespace(), item.GetName()).String()
	if item.GetDeletionTimestamp() != nil {
		text += fmt.Sprintf(" (being deleted, finalizers %v)", item.GetFinalizers())
	}
	return text
}

// describe sums the world up, to explain a failure.
func (r *run) describe() string {
	var text strings.Builder
	for _, name := range append(summarized(), "Ingress", "Service", "EgressRoute", "Gateway", "HTTPRoute", "GRPCRoute") {
		found, _ := r.find(ref{kind: mustKind(name)}) // What can't be read is left out.
		for _, item := range found[:min(len(found), 10)] {
			fmt.Fprintln(&text, identify(item))
			if name == "VIPService" || name == "EgressRoute" {
				fmt.Fprintf(&text, "    spec %.700s\n    report %s\n", marshal(item.Object["spec"]), item.GetAnnotations()[v1alpha1.ReportAnnotation])
			}
			for _, line := range problems(&item) {
				fmt.Fprintln(&text, "   ", line)
			}
		}
	}
	fmt.Fprintf(&text, "tailnet %.2000s\n", marshal(r.tailnetView()))
	if err := r.Sim().Waiting(); err != nil {
		fmt.Fprintln(&text, "waiting:", err)
	}
	return text.String()
}
