package embedded

import "tailscale.com/client/tailscale/v2"

// Keys returns every auth key that was made, spent or not.
func (t *Tailnet) Keys() []tailscale.Key {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	keys := make([]tailscale.Key, len(t.keys))
	for i, key := range t.keys {
		keys[i] = key.Key
	}
	return keys
}
