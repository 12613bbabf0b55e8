package embedded

import (
	"maps"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
	t.vacate(previous.Addrs)
	t.occupy(service.Addrs)
	t.services[service.Name] = service
	return cloneService(service)
}

func (t *Tailnet) removeService(name string) bool {
	service, found := t.services[name]
	t.vacate(service.Addrs)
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

// errNotAService has the words of the real API.
var errNotAService = invalid("name exists but is not a service")

func (t *Tailnet) getService(r request) (any, error) {
	switch service, found := t.services[r.name]; {
	case found:
		return service, nil
	case t.deviceNamed(strings.TrimPrefix(r.name, "svc:")):
		return nil, errNotAService
	default:
		return nil, refuse(http.StatusNotFound, "service not found")
	}
}

func (t *Tailnet) deleteService(r request) (any, error) {
	if !t.removeService(r.name) {
		return nil, refuse(http.StatusNotFound, "service not found")
	}
	return nil, nil
}

var serviceName = regexp.MustCompile(`^svc:[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)

func (t *Tailnet) putService(r request) (any, error) {
	var service Service
	if err := r.decode(&service); err != nil {
		return nil, err
	}
	if service.Name != r.name || !serviceName.MatchString(r.name) {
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

var tagName = regexp.MustCompile(`^tag:[a-zA-Z][a-zA-Z0-9-]*$`)

func (t *Tailnet) checkTags(tags []string) error {
	allowed := t.options.AllowedTags
	refused := slices.DeleteFunc(slices.Clone(tags), func(tag string) bool {
		return tagName.MatchString(tag) && (allowed == nil || slices.Contains(allowed, tag))
	})
	if len(refused) > 0 {
		return invalid("requested tags %v are invalid or not permitted", refused)
	}
	return nil
}
