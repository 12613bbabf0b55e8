package scenario

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

var tailnetCommands = map[string]command{
	"on":                     {"[TAILNET]", always((*run).switchTailnet)},
	"tailnet put":            {"HOSTNAME [BODY]", (*run).putService},
	"tailnet delete":         {"HOSTNAME", (*run).deleteService},
	"tailnet join":           {"HOSTNAME OPERATOR [BODY]", (*run).join},
	"tailnet leave":          {"HOSTNAME OPERATOR", (*run).leave},
	"tailnet add-device":     {"HOSTNAME [TAG...]", (*run).addDevice},
	"tailnet delete-device":  {"HOSTNAME", onDevice(func(t *embedded.Tailnet, id string) { t.DeleteDevice(id) })},
	"tailnet expire-device":  {"HOSTNAME", onDevice((*embedded.Tailnet).ExpireDevice)},
	"tailnet approve-routes": {"HOSTNAME [ROUTE...]", (*run).approveRoutes},
	"tailnet expire-keys":    {"", always(func(r *run, _ *step) { r.Tailnet().ExpireKeys() })},
	"tailnet allow-tags":     {"[TAG...]", always(func(r *run, s *step) { r.Tailnet().SetAllowedTags(s.args) })},
	"tailnet https on":       {"", always(func(r *run, _ *step) { r.Tailnet().SetHTTPS(true) })},
	"tailnet https off":      {"", always(func(r *run, _ *step) { r.Tailnet().SetHTTPS(false) })},
	"tailnet headscale":      {"", always(func(r *run, _ *step) { r.Tailnet().ImitateHeadscale() })},
	"tailnet quota":          {"COUNT", (*run).setQuota},
	"tailnet approval":       {"HOSTNAME [LEVEL...]", (*run).setApproval},
	"tailnet fail":           {"FAULT [OPERATION...] --once", (*run).fail},
	"tailnet recover":        {"", always(func(r *run, _ *step) { r.Tailnet().Inject(nil) })},
}

// always is for a command that cannot fail.
func always(act func(*run, *step)) func(*run, *step) error {
	return func(r *run, s *step) error {
		act(r, s)
		return nil
	}
}

// putService makes a Tailscale Service, or merges the body into the one that exists.
func (r *run) putService(s *step) error {
	name := names.TailscaleService(s.args[0])
	current, exists := r.Tailnet().Service(name)
	body, err := r.variables.object(s.body)
	if err != nil {
		return err
	}
	annotations, _ := body["annotations"].(object)
	for key, value := range annotations {
		if value != nil {
			annotations[key] = show(value)
		}
	}
	merged, err := jsonpatch.MergePatch(marshal(current), marshal(body))
	if err != nil {
		return err
	}
	var service tailnet.Service
	decoder := json.NewDecoder(bytes.NewReader(merged))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&service); err != nil {
		return mistake{err}
	}
	service.Name = name
	r.Tailnet().PutService(service)

	// What an administrator made, or gave other owners, is not ours to clean up.
	if _, reowned := annotations[vipsvc.OwnerAnnotation]; reowned || !exists {
		r.foreign[name] = true
		owners, _ := vipsvc.Owners(service) // The body may garble them on purpose.
		for _, owner := range owners {
			r.foreign[owner] = owner != r.variables["us"]
		}
	}
	return nil
}

func (r *run) deleteService(s *step) error {
	if !r.Tailnet().DeleteService(names.TailscaleService(s.args[0])) {
		return fmt.Errorf("there is no Tailscale Service %s", s.args[0])
	}
	return nil
}

// join plays another cluster's operator, which by default serves an Ingress with the default tags.
func (r *run) join(s *step) error {
	name, operator := names.TailscaleService(s.args[0]), s.args[1]
	service, exists := r.Tailnet().Service(name)
	if !exists {
		service = tailnet.Service{Name: name, Ports: []string{"tcp:443"}, Tags: []string{"tag:k8s"}}
	}
	r.foreign[name], r.foreign[operator] = true, operator != r.variables["us"]
	r.editOwners(service, func(owners []any) []any { return append(owners, object{"operatorID": operator}) })
	return r.putService(s)
}

// leave takes an owner's entry away, ours too, and leaves the service in place.
func (r *run) leave(s *step) error {
	service, _ := r.Tailnet().Service(names.TailscaleService(s.args[0]))
	if owners, _ := vipsvc.Owners(service); !slices.Contains(owners, s.args[1]) {
		return fmt.Errorf("the owners are %v", owners)
	}
	r.editOwners(service, func(owners []any) []any {
		return slices.DeleteFunc(owners, func(owner any) bool { return field(owner, "operatorID") == s.args[1] })
	})
	return nil
}

func (r *run) editOwners(service tailnet.Service, edit func([]any) []any) {
	list, isObject := parsed(service.Annotations[vipsvc.OwnerAnnotation]).(object)
	if !isObject {
		list = object{}
	}
	owners, _ := list["ownerRefs"].([]any)
	list["ownerRefs"] = edit(owners)
	if service.Annotations == nil {
		service.Annotations = map[string]string{}
	}
	service.Annotations[vipsvc.OwnerAnnotation] = show(list)
	r.Tailnet().PutService(service)
}

func (r *run) setApproval(s *step) error {
	levels := []tailnet.Approval{tailnet.NotApproved, tailnet.ApprovedByPolicy, tailnet.ApprovedByHand}
	var hosts []tailnet.Host
	for _, level := range s.args[1:] {
		if !slices.Contains(levels, tailnet.Approval(level)) {
			return mistakef("the levels are %v", levels)
		}
		hosts = append(hosts, tailnet.Host{Approval: tailnet.Approval(level)})
	}
	r.Tailnet().SetHosts(names.TailscaleService(s.args[0]), hosts)
	return nil
}

func (r *run) setQuota(s *step) error {
	limit, err := strconv.Atoi(s.args[0])
	if err != nil {
		return mistake{err}
	}
	r.Tailnet().SetServiceLimit(limit)
	return nil
}

func (r *run) addDevice(s *step) error {
	device := r.Tailnet().AddDevice(tailnet.Device{Hostname: s.args[0], Tags: s.args[1:]})
	r.foreign[device.NodeID] = true
	return nil
}

// onDevice returns a command that acts on the device that its step names.
func onDevice(act func(tailnet *embedded.Tailnet, nodeID string)) func(*run, *step) error {
	return func(r *run, s *step) error {
		for _, device := range r.Tailnet().Devices() {
			if strings.HasPrefix(device.Name, s.args[0]+".") {
				act(r.Tailnet(), device.NodeID)
				return nil
			}
		}
		return fmt.Errorf("there is no device %s", s.args[0])
	}
}

func (r *run) approveRoutes(s *step) error {
	for _, device := range r.Tailnet().Devices() {
		if strings.HasPrefix(device.Name, s.args[0]+".") {
			r.Tailnet().ApproveRoutes(device.NodeID, s.args[1:])
			return nil
		}
	}
	return fmt.Errorf("there is no device %s", s.args[0])
}

var operations = []tailnet.Operation{
	tailnet.OpToken, tailnet.OpGetService, tailnet.OpListServices, tailnet.OpPutService, tailnet.OpDeleteService,
	tailnet.OpListHosts, tailnet.OpGetKey,
	tailnet.OpCreateKey, tailnet.OpGetDevice, tailnet.OpListDevices, tailnet.OpSetDeviceTags, tailnet.OpDeleteDevice,
}

func (r *run) fail(s *step) error {
	fault := embedded.Fault(s.args[0])
	if !slices.Contains(embedded.Faults, fault) {
		return mistakef("the faults are %v", embedded.Faults)
	}
	var failing []tailnet.Operation
	for _, arg := range s.args[1:] {
		if !slices.Contains(operations, tailnet.Operation(arg)) {
			return mistakef("the operations are %v", operations)
		}
		failing = append(failing, tailnet.Operation(arg))
	}
	inject := embedded.Always
	if s.options["once"] != "" {
		inject = embedded.Once
	}
	r.Tailnet().Inject(inject(fault, failing...))
	return nil
}
