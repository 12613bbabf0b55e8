package embedded

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Devices returns every device, by node ID.
func (t *Tailnet) Devices() []Device {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return sortedValues(t.devices, cloneDevice)
}

// Device returns the device with a node ID.
func (t *Tailnet) Device(nodeID string) (Device, bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	device, found := t.devices[nodeID]
	return cloneDevice(device), found
}

// Login spends an auth key on a new device, which gets the key's tags. If the
// hostname is taken, the device's name has -1, -2 and so on added.
func (t *Tailnet) Login(authKey, hostname string) (Device, error) {
	defer t.edit()()
	tags, err := t.spendKey(authKey)
	if err != nil {
		return Device{}, err
	}
	return t.storeDevice(Device{Hostname: hostname, Tags: tags, ConnectedToControl: true}), nil
}

// AddDevice adds a device with no key. Only its Hostname is needed. It replaces a device with the same NodeID.
func (t *Tailnet) AddDevice(device Device) Device {
	defer t.edit()()
	return t.storeDevice(device)
}

// RenameDevice is a device reporting a new hostname.
func (t *Tailnet) RenameDevice(nodeID, hostname string) (Device, bool) {
	defer t.edit()()
	device, found := t.devices[nodeID]
	if !found || device.Hostname == hostname {
		return cloneDevice(device), found
	}
	device.Hostname = hostname
	return t.storeDevice(device), true
}

// SetConnected is a device going online or offline. It tells no watcher.
func (t *Tailnet) SetConnected(nodeID string, connected bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if device, found := t.devices[nodeID]; found {
		device.ConnectedToControl = connected
		t.devices[nodeID] = device
	}
}

// ExpireDevice ends the life of a device's node key.
func (t *Tailnet) ExpireDevice(nodeID string) {
	t.editDevice(nodeID, func(device *Device) { device.Expires.Time = t.options.Now().UTC() })
}

// DeleteDevice removes a device and reports whether it was there.
func (t *Tailnet) DeleteDevice(nodeID string) bool {
	defer t.edit()()
	return t.removeDevice(nodeID)
}

func (t *Tailnet) storeDevice(device Device) Device {
	device = cloneDevice(device)
	t.removeDevice(device.NodeID)
	if device.ID == "" {
		addresses := t.allocate(deviceBlock, &t.serial.device)
		if len(device.Addresses) == 0 {
			device.Addresses = addresses
		}
		device.ID = strconv.Itoa(t.serial.device)
		device.NodeID = cmp.Or(device.NodeID, fmt.Sprintf("n%06dCNTRL", t.serial.device))
	}
	if device.Created.IsZero() {
		device.Created.Time = t.options.Now().UTC()
	}
	device.Name = t.freeName(strings.ToLower(device.Hostname)) + "." + t.options.Suffix
	device.Authorized = true
	t.setInUse(device.Addresses, true)
	t.devices[device.NodeID] = device
	return cloneDevice(device)
}

func (t *Tailnet) removeDevice(nodeID string) bool {
	device, found := t.devices[nodeID]
	t.setInUse(device.Addresses, false)
	delete(t.devices, nodeID)
	return found
}

// freeName returns a label that no device and no service has.
func (t *Tailnet) freeName(hostname string) string {
	for label, number := hostname, 1; ; label, number = fmt.Sprintf("%s-%d", hostname, number), number+1 {
		if _, isService := t.services["svc:"+label]; !isService && !t.deviceNamed(label) {
			return label
		}
	}
}

func (t *Tailnet) deviceNamed(label string) bool {
	name := label + "." + t.options.Suffix
	for nodeID := range t.devices {
		if t.devices[nodeID].Name == name {
			return true
		}
	}
	return false
}

func cloneDevice(device Device) Device {
	device.Addresses = slices.Clone(device.Addresses)
	device.Tags = slices.Clone(device.Tags)
	device.AdvertisedRoutes, device.EnabledRoutes = slices.Clone(device.AdvertisedRoutes), slices.Clone(device.EnabledRoutes)
	return device
}

var errNoDevice = refuse(http.StatusNotFound, "device not found")

func (t *Tailnet) listDevices(r request) (any, error) {
	devices := []deviceAnswer{}
	for _, device := range sortedValues(t.devices, cloneDevice) {
		devices = append(devices, t.describeDevice(r, device))
	}
	return map[string][]deviceAnswer{"devices": devices}, nil
}

func (t *Tailnet) getDevice(r request) (any, error) {
	device, found := t.devices[r.name]
	if !found {
		return nil, errNoDevice
	}
	return t.describeDevice(r, device), nil
}

func (t *Tailnet) deleteDevice(r request) (any, error) {
	if !t.removeDevice(r.name) {
		return nil, errNoDevice
	}
	return nil, nil
}

func (t *Tailnet) setDeviceTags(r request) (any, error) {
	device, found := t.devices[r.name]
	if !found {
		return nil, errNoDevice
	}
	var body struct {
		Tags []string `json:"tags"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if len(body.Tags) == 0 && len(device.Tags) > 0 {
		return nil, invalid("a tagged device must keep at least one tag")
	}
	if err := t.checkTags(body.Tags); err != nil {
		return nil, err
	}
	device.Tags = body.Tags
	t.devices[r.name] = device
	return nil, nil
}

// deviceAnswer is a device as the API writes it. The client's type would add nulls and zero times that the API's
// document lacks, and our client could come to depend on them.
type deviceAnswer struct {
	ID                string    `json:"id"`
	NodeID            string    `json:"nodeId"`
	Name              string    `json:"name"`
	Hostname          string    `json:"hostname"`
	Addresses         []string  `json:"addresses"`
	Tags              []string  `json:"tags,omitempty"`
	Authorized        bool      `json:"authorized"`
	IsExternal        bool      `json:"isExternal"`
	KeyExpiryDisabled bool      `json:"keyExpiryDisabled"`
	Created           time.Time `json:"created"`
	Expires           time.Time `json:"expires,omitzero"`
	Connected         *bool     `json:"connectedToControl,omitempty"`
	LastSeen          time.Time `json:"lastSeen,omitzero"`
	AdvertisedRoutes  []string  `json:"advertisedRoutes,omitempty"`
	EnabledRoutes     []string  `json:"enabledRoutes,omitempty"`
}

// describeDevice leaves out the routes unless the request asks for all fields.
func (t *Tailnet) describeDevice(r request, device Device) deviceAnswer {
	device = cloneDevice(device)
	answer := deviceAnswer{
		ID: device.ID, NodeID: device.NodeID, Name: device.Name, Hostname: device.Hostname, Addresses: device.Addresses, Tags: device.Tags,
		Authorized: device.Authorized, IsExternal: device.IsExternal, KeyExpiryDisabled: device.KeyExpiryDisabled,
		Created: device.Created.Time, Expires: device.Expires.Time, Connected: &device.ConnectedToControl,
	}
	if !device.ConnectedToControl {
		answer.LastSeen = device.Created.Time
	}
	if r.http.URL.Query().Get("fields") == "all" {
		answer.AdvertisedRoutes, answer.EnabledRoutes = device.AdvertisedRoutes, device.EnabledRoutes
	}
	if t.headscale {
		answer.Name, _, _ = strings.Cut(answer.Name, ".")
		answer.Connected = nil
	}
	return answer
}

// AdvertiseRoutes is a device reporting the routes that it offers. The policy
// approves each that is new.
func (t *Tailnet) AdvertiseRoutes(nodeID string, routes []netip.Prefix) {
	var advertised []string
	for _, route := range routes {
		advertised = append(advertised, route.String())
	}
	if device, found := t.Device(nodeID); !found || slices.Equal(device.AdvertisedRoutes, advertised) {
		return
	}
	t.editDevice(nodeID, func(device *Device) {
		for _, route := range advertised {
			if !slices.Contains(device.AdvertisedRoutes, route) && !slices.Contains(device.EnabledRoutes, route) {
				device.EnabledRoutes = append(device.EnabledRoutes, route)
			}
		}
		device.AdvertisedRoutes = advertised
	})
}

// ApproveRoutes replaces the routes that a device may carry. It need not advertise them.
func (t *Tailnet) ApproveRoutes(nodeID string, routes []string) {
	t.editDevice(nodeID, func(device *Device) { device.EnabledRoutes = slices.Clone(routes) })
}

func (t *Tailnet) editDevice(nodeID string, change func(*Device)) {
	defer t.edit()()
	if device, found := t.devices[nodeID]; found {
		change(&device)
		t.devices[nodeID] = device
	}
}
