//go:build e2e && linux

package switching

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// facts are values by their paths, such as "StatefulSet ingress: spec.replicas".
type facts map[string]string

// add flattens a value. An item of a list goes by its path, name or type if it has one,
// text that is JSON is looked into, and what is empty is no fact.
func (f facts) add(path string, value any) {
	below := func(key string) string { return strings.Replace(path+"."+key, ":.", ": ", 1) }
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, item := range value {
			if key != "lastTransitionTime" && key != "message" && key != "observedGeneration" && key != "nodePort" {
				f.add(below(key), item)
			}
		}
	case []any:
		f.addList(below, path, value)
	case string:
		var decoded map[string]any
		if json.Unmarshal([]byte(value), &decoded) == nil {
			f.add(path, decoded)
		} else if value != "" {
			f[path] = value
		}
	case bool, int64, float64:
		f[path] = fmt.Sprint(value)
	default:
		text, _ := json.Marshal(value)
		var plain any
		_ = json.Unmarshal(text, &plain)
		f.add(path, plain)
	}
}

func (f facts) addList(below func(string) string, path string, items []any) {
	var scalars []string
	for i, item := range items {
		fields, isObject := item.(map[string]any)
		switch {
		case !isObject:
			scalars = append(scalars, fmt.Sprint(item))
		case strings.HasSuffix(path, "ontainers"):
			f.add(below(fmt.Sprint(i)), fields)
		default:
			key := fmt.Sprint(cmp.Or[any](fields["mountPath"], fields["name"], fields["type"], i))
			if len(fields) > 1 {
				delete(fields, "name")
				delete(fields, "type")
			}
			f.add(below(key), fields)
		}
	}
	if len(scalars) > 0 {
		f[path] = strings.Join(slices.Sorted(slices.Values(scalars)), ",")
	}
}

// alwaysNew matches what no two runs share, and no object is called by.
var alwaysNew = regexp.MustCompile(`tskey-auth-[\w-]+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[12]\d{4}\b`)

// renamed puts a lasting name in place of each random name, ID and address.
func (f facts) renamed(lasting map[string]string) facts {
	var pairs []string
	for _, random := range slices.SortedFunc(maps.Keys(lasting), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, random, lasting[random])
	}
	replacer, renamed := strings.NewReplacer(pairs...), facts{}
	for path, value := range f {
		renamed[replacer.Replace(path)] = alwaysNew.ReplaceAllString(replacer.Replace(value), "(any)")
	}
	return renamed
}

func (w *world) nameTheRandom() map[string]string {
	lasting := map[string]string{}
	services := list[corev1.Service](w, kube.Services, "", "")
	for _, service := range services {
		if labels := service.Labels; strings.HasPrefix(service.Name, "ts-") && !strings.HasSuffix(service.Name, "-metrics") {
			lasting[service.Name] = cmp.Or(labels[names.LabelParentNamespace], labels[names.LabelParentType]) + "/" + labels[names.LabelParent]
		}
	}
	name := func(object string) string {
		for random, name := range lasting {
			if rest, found := strings.CutPrefix(object, random); found && strings.HasPrefix(random, "ts-") {
				return name + rest
			}
		}
		return object
	}
	addresses := map[string]string{}
	note := func(of string, values ...string) {
		for i, address := range values {
			addresses[address] = fmt.Sprintf("(address %d of %s)", i, of)
		}
	}
	for _, service := range services {
		note(service.Namespace+"/"+name(service.Name), service.Spec.ClusterIPs...)
	}
	for _, pod := range list[corev1.Pod](w, kube.Pods, cluster.ProxyNamespace, "") {
		for i, ip := range pod.Status.PodIPs {
			addresses[ip.IP] = fmt.Sprintf("(address %d of Pod %s)", i, name(pod.Name))
		}
	}
	for _, device := range w.tailnet.Devices() {
		note(device.Hostname, device.Addresses...)
		addresses[device.NodeID] = "(ID of " + device.Hostname + ")"
	}
	for _, service := range w.tailnet.Services() {
		note(service.Name, service.Addrs...)
	}
	delete(addresses, corev1.ClusterIPNone)
	maps.Copy(lasting, addresses)
	// The key of an egress group's entry, which only has to be unique.
	lasting["egress-services.shop-remote"] = "egress-services.shop/remote"
	return lasting
}

// observeCluster notes what was made in the proxies' namespace, and what was written on users' objects.
func (w *world) observeCluster(found facts) {
	for _, resource := range []schema.GroupVersionResource{kube.StatefulSets, kube.Deployments, kube.Services, kube.ConfigMaps, kube.Secrets} {
		for _, object := range list[unstructured.Unstructured](w, resource, cluster.ProxyNamespace, "") {
			if !madeByAnOperator(object) {
				continue
			}
			path := object.GetKind() + " " + object.GetName() + ":"
			found.add(path+" labels", object.GetLabels())
			found.add(path+" annotations", object.GetAnnotations())
			if spec, ok := object.Object["spec"].(map[string]any); ok {
				template, _ := spec["template"].(map[string]any)
				found.add(path+" pod", template["spec"])
				found.add(path+" pod", template["metadata"])
				delete(spec, "template")
				found.add(path+" spec", spec)
			}
			// A standalone proxy of the stock operator has its config in its state Secret.
			found.add("Config "+strings.TrimSuffix(object.GetName(), "-config")+":", w.configFiles(object))
		}
	}
	for _, kind := range append(slices.Collect(maps.Keys(stockConditions)), kinds.ProxyGroup, kinds.ProxyClass, kinds.Ingress, kinds.Service) {
		for _, object := range list[unstructured.Unstructured](w, kind.StockResource(), "", "") {
			if namespace := object.GetNamespace(); slices.Contains([]string{"", "shop", "solo"}, namespace) {
				path := kube.Describe(kind.Name, object) + ":"
				if kind == kinds.Connector {
					orderDevices(object)
				}
				found.add(path+" status", object.Object["status"])
				target, _, _ := unstructured.NestedString(object.Object, "spec", "externalName")
				found.add(path+" spec.externalName", target)
			}
		}
	}
}

// orderDevices undoes the stock operator's random order of a Connector's devices, of which
// the status repeats the first.
func orderDevices(connector *unstructured.Unstructured) {
	status, _ := connector.Object["status"].(map[string]any)
	devices, _ := status["devices"].([]any)
	if len(devices) < 2 || status["hostname"] != devices[0].(map[string]any)["hostname"] {
		return
	}
	slices.SortFunc(devices, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	first := devices[0].(map[string]any)
	status["hostname"], status["tailnetIPs"] = first["hostname"], first["tailnetIPs"]
}

// configFiles leaves out what a proxy writes.
func (w *world) configFiles(object *unstructured.Unstructured) map[string]string {
	files := map[string]string{}
	switch object.GetKind() {
	case "ConfigMap":
		configMap := must(kube.Decode[corev1.ConfigMap](object))(w.T)
		maps.Copy(files, configMap.Data)
		for key, content := range configMap.BinaryData {
			files[key] = string(content)
		}
	case "Secret":
		for key, content := range must(kube.Decode[corev1.Secret](object))(w.T).Data {
			if strings.HasSuffix(key, ".hujson") || key == "serve-config" || key == "authkey" {
				files[key] = string(content)
			}
		}
	}
	return files
}

// observeTailnet notes the effect of the calls, and so their bodies.
func (w *world) observeTailnet(found facts, earlierKeys int) {
	for _, device := range w.tailnet.Devices() {
		found.add("Device "+device.Name+": tags", device.Tags)
	}
	for _, service := range w.tailnet.Services() {
		found.add("TailscaleService "+service.Name+":", service)
	}
	minted := map[string]int64{}
	for _, key := range w.tailnet.Keys()[earlierKeys:] {
		path := "Key " + strings.Join(key.Capabilities.Devices.Create.Tags, "+") + ":"
		minted[path]++
		found.add(path+" count", minted[path])
		found.add(path+" capabilities", key.Capabilities.Devices.Create)
		found.add(path+" lifetime", key.Expires.Sub(key.Created).String())
		found.add(path+" described", key.Description != "")
	}
}

// recordCalls returns a function that notes which calls have been made since. How
// often depends on timing, in either operator.
func (w *world) recordCalls() func(found facts, phase string) {
	var calls sync.Map
	w.tailnet.Inject(func(call embedded.Call) embedded.Fault {
		if call.Operation.Writes() {
			calls.Store(strings.TrimSpace(string(call.Operation)+" "+call.Name), true)
		} else {
			calls.Store(string(call.Operation), true)
		}
		return embedded.NoFault
	})
	return func(found facts, phase string) {
		for call := range calls.Range {
			found[fmt.Sprintf("Call to %s: %s", phase, call)] = "made"
		}
	}
}
