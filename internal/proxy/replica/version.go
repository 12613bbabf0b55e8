package replica

import "tailscale.com/kube/kubetypes"

// Capability returns the capability version of the program that last wrote the state, or 0.
func (r *Replica) Capability() int { return parse[int](r.state[kubetypes.KeyCapVer]) }
