package tailnet

import "context"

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
