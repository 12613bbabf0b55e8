package tailnet

import "context"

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
