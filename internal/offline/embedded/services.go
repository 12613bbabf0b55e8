package embedded

import (
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"tailscale.com/tailcfg"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// Services returns every Tailscale Service, by name.
func (t *Tailnet) Services() []Service {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return sortedValues(t.services, cloneService)
}

// Service returns the Tailscale Service called svc:<hostname>.
func (t *Tailnet) Service(name string) (Service, bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	service, found := t.services[name]
	return cloneService(service), found
}

// PutService makes or replaces a Tailscale Service, unchecked. Without
// addresses it keeps the ones it had, or gets new ones.
func (t *Tailnet) PutService(service Service) Service {
	defer t.edit()()
	return t.storeService(service)
}

// DeleteService removes a Tailscale Service and reports whether it was there.
func (t *Tailnet) DeleteService(name string) bool {
	defer t.edit()()
	return t.removeService(name)
}

// SetServiceLimit has the API refuse to make a Tailscale Service once there are so many. Zero sets no
// limit. Tailscale does not publish how it refuses one, so the status and the words are made up.
func (t *Tailnet) SetServiceLimit(limit int) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.serviceLimit = limit
}

func (t *Tailnet) storeService(service Service) Service {
	service = cloneService(service)
	previous, exists := t.services[service.Name]
	switch {
	case len(service.Addrs) > 0:
	case exists:
		service.Addrs = previous.Addrs
	default:
		service.Addrs = t.allocate(serviceBlock, &t.serial.service)
	}
	t.setInUse(previous.Addrs, false)
	t.setInUse(service.Addrs, true)
	t.services[service.Name] = service
	return cloneService(service)
}

func (t *Tailnet) removeService(name string) bool {
	service, found := t.services[name]
	t.setInUse(service.Addrs, false)
	delete(t.services, name)
	return found
}

func cloneService(service Service) Service {
	service.Addrs = slices.Clone(service.Addrs)
	service.Ports = slices.Clone(service.Ports)
	service.Tags = slices.Clone(service.Tags)
	service.Annotations = maps.Clone(service.Annotations)
	return service
}

func (t *Tailnet) listServices(request) (any, error) {
	return map[string][]Service{"vipServices": sortedValues(t.services, cloneService)}, nil
}

var errNoService = refuse(http.StatusNotFound, "service not found")

// errNotAService has the words of the real API.
var errNotAService = invalid("name exists but is not a service")

func (t *Tailnet) getService(r request) (any, error) {
	switch service, found := t.services[r.name]; {
	case found:
		return service, nil
	case t.deviceNamed(strings.TrimPrefix(r.name, "svc:")):
		return nil, errNotAService
	default:
		return nil, errNoService
	}
}

func (t *Tailnet) deleteService(r request) (any, error) {
	if !t.removeService(r.name) {
		return nil, errNoService
	}
	return nil, nil
}

func (t *Tailnet) putService(r request) (any, error) {
	var service Service
	if err := r.decode(&service); err != nil {
		return nil, err
	}
	if label, prefixed := strings.CutPrefix(r.name, "svc:"); service.Name != r.name || !prefixed || validation.IsDNS1123Label(label) != nil {
		return nil, invalid("the name must be svc:<DNS label>, the same in the path and the body")
	}
	if err := checkPorts(service.Ports); err != nil {
		return nil, err
	}
	if err := t.checkTags(service.Tags); err != nil {
		return nil, err
	}
	previous, exists := t.services[r.name]
	if !exists {
		return t.createService(service)
	}
	if !slices.Equal(service.Addrs, previous.Addrs) {
		return nil, invalid("addrs must hold the two addresses of the existing service")
	}
	return t.storeService(service), nil
}

func (t *Tailnet) createService(service Service) (any, error) {
	if hostname := strings.TrimPrefix(service.Name, "svc:"); t.deviceNamed(hostname) {
		return nil, invalid("the name %q is in use by a device", hostname)
	}
	if t.serviceLimit > 0 && len(t.services) >= t.serviceLimit {
		return nil, invalid("the plan allows no more than %d services", t.serviceLimit)
	}
	if len(service.Addrs) > 0 {
		chosen, err := netip.ParseAddr(service.Addrs[0])
		if err != nil || len(service.Addrs) > 1 || !tailnetRange.Contains(chosen) || t.addresses[chosen] {
			return nil, invalid("addrs of a new service may hold only one free IPv4 address in %s", tailnetRange)
		}
		service.Addrs = append(service.Addrs, t.allocate(serviceBlock, &t.serial.service)[1])
	}
	return t.storeService(service), nil
}

func checkPorts(ports []string) error {
	if slices.Equal(ports, []string{"do-not-validate"}) {
		return nil
	}
	for _, port := range ports {
		digits, isTCP := strings.CutPrefix(port, "tcp:")
		if number, err := strconv.ParseUint(digits, 10, 16); !isTCP || err != nil || number == 0 {
			return invalid("port %q is not tcp:<number>", port)
		}
	}
	return nil
}

func (t *Tailnet) checkTags(tags []string) error {
	allowed := t.options.AllowedTags
	refused := slices.DeleteFunc(slices.Clone(tags), func(tag string) bool {
		return tailcfg.CheckTag(tag) == nil && (allowed == nil || slices.Contains(allowed, tag))
	})
	if len(refused) > 0 {
		return invalid("requested tags %v are invalid or not permitted", refused)
	}
	return nil
}

// SetHosts sets the hosts that the API reports for a Tailscale Service. It does not
// see what devices advertise, so with none set it reports one that the policy approved.
func (t *Tailnet) SetHosts(name string, hosts []tailnet.Host) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.hosts[name] = slices.Clone(hosts)
}

func (t *Tailnet) listHosts(r request) (any, error) {
	if _, found := t.services[r.name]; !found {
		return nil, errNoService
	}
	hosts := t.hosts[r.name]
	if len(hosts) == 0 {
		hosts = []tailnet.Host{{Approval: tailnet.ApprovedByPolicy}}
	}
	return map[string][]tailnet.Host{"hosts": hosts}, nil
}
