package tailnet

import (
	"context"
	"errors"
	"slices"
)

// listedDevice is a Device as a server sends it.
type listedDevice struct {
	Device
	Connected *bool `json:"connectedToControl"`
}

// device fills in ConnectedToControl for Headscale, which leaves it out and sends lastSeen only for a device that is offline.
func (d listedDevice) device() Device {
	d.ConnectedToControl = d.LastSeen == nil
	if d.Connected != nil {
		d.ConnectedToControl = *d.Connected
	}
	return d.Device
}

// Device implements API.
func (c *Client) Device(ctx context.Context, id string) (*Device, error) {
	device, err := call(ctx, c, OpGetDevice, func(ctx context.Context) (*Device, error) {
		listed, err := get[listedDevice](ctx, c, "device", id)
		return new(listed.device()), orUnreadable(err, listed.NodeID != "")
	}, id)
	return device, c.proveGone(ctx, id, err)
}

// Devices implements API.
func (c *Client) Devices(ctx context.Context) ([]Device, error) {
	return call(ctx, c, OpListDevices, c.listDevices)
}

func (c *Client) listDevices(ctx context.Context) (devices []Device, err error) {
	answer, err := get[struct {
		Devices []listedDevice `json:"devices"`
	}](ctx, c, "tailnet/-/devices")
	for _, listed := range answer.Devices {
		devices = append(devices, listed.device())
	}
	return devices, err
}

// DeviceRoutes implements API. It reads the whole device, since the call for
// routes alone needs a scope that the stock operator's credential lacks.
func (c *Client) DeviceRoutes(ctx context.Context, id string) (advertised, approved []string, err error) {
	device, err := call(ctx, c, OpGetDevice, func(ctx context.Context) (*Device, error) {
		device, err := c.library.Devices().GetWithAllFields(ctx, id)
		return device, orUnreadable(err, device != nil && device.NodeID != "")
	}, id)
	if err != nil {
		return nil, nil, err
	}
	return device.AdvertisedRoutes, device.EnabledRoutes, nil
}

// SetDeviceTags implements API.
func (c *Client) SetDeviceTags(ctx context.Context, id string, tags []string) error {
	err := c.write(ctx, OpSetDeviceTags, id, func(ctx context.Context) error {
		return c.library.Devices().SetTags(ctx, id, tags)
	})
	return c.proveGone(ctx, id, err)
}

// DeleteDevice implements API.
func (c *Client) DeleteDevice(ctx context.Context, id string) error {
	err := c.write(ctx, OpDeleteDevice, id, func(ctx context.Context) error {
		return c.library.Devices().Delete(ctx, id)
	})
	return c.proveGone(ctx, id, err)
}

// proveGone lets a 404 for a device stand only if the API lists the others without it.
func (c *Client) proveGone(ctx context.Context, id string, err error) error {
	answer, _ := errors.AsType[*Error](err)
	if !IsNotFound(err) || impossibleName(id) {
		return err
	}
	devices, listErr := c.Devices(ctx)
	switch {
	case listErr != nil:
		return listErr
	case slices.ContainsFunc(devices, func(device Device) bool { return device.NodeID == id || device.ID == id }):
		c.session.doubtToken()
		return doubted(answer, "yet it lists the device")
	default:
		return err
	}
}
