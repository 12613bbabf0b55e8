package tailnet

import (
	"context"
	"fmt"
	"regexp"
	"time"

	tailscale "tailscale.com/client/tailscale/v2"
)

// KeyRequest describes an auth key to mint.
type KeyRequest struct {
	Tags []string
	// Description is cut down to what the API takes.
	Description string
	// Lifetime is the API's default, 90 days, if zero.
	Lifetime time.Duration
}

// AuthKey lets one device log in.
type AuthKey struct {
	ID      string
	Key     Secret
	Expires time.Time
}

// CreateAuthKey implements API.
func (c *Client) CreateAuthKey(ctx context.Context, request KeyRequest) (AuthKey, error) {
	body := tailscale.CreateKeyRequest{
		Description:   keyDescription(request.Description),
		ExpirySeconds: int64(request.Lifetime.Seconds()),
	}
	body.Capabilities.Devices.Create.Tags = request.Tags
	body.Capabilities.Devices.Create.Preauthorized = true
	return call(ctx, c, OpCreateKey, func(ctx context.Context) (AuthKey, error) {
		key, err := c.library.Keys().CreateAuthKey(ctx, body)
		if err := orUnreadable(err, key != nil && key.Key != ""); err != nil {
			return AuthKey{}, err
		}
		return AuthKey{ID: key.ID, Key: Secret(key.Key), Expires: key.Expires}, nil
	})
}

// Key implements API.
func (c *Client) Key(ctx context.Context, id string) (*Key, error) {
	return call(ctx, c, OpGetKey, func(ctx context.Context) (*Key, error) {
		key, err := c.library.Keys().Get(ctx, id)
		return key, orUnreadable(err, key != nil && key.ID != "")
	}, id)
}

// Keys implements API.
func (c *Client) Keys(ctx context.Context) ([]Key, error) {
	return call(ctx, c, OpListKeys, func(ctx context.Context) ([]Key, error) { return c.library.Keys().List(ctx, false) })
}

// DeleteKey implements API.
func (c *Client) DeleteKey(ctx context.Context, id string) error {
	return c.write(ctx, OpDeleteKey, id, func(ctx context.Context) error { return c.library.Keys().Delete(ctx, id) })
}

var notInDescription = regexp.MustCompile(`[^a-zA-Z0-9 -]+`)

// keyDescription fits text to the API's rule: 50 letters, digits, spaces and dashes.
func keyDescription(text string) string {
	return fmt.Sprintf("%.50s", notInDescription.ReplaceAllString(text, "-"))
}
