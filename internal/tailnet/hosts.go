package tailnet

import "context"

// Host is a device that offers to serve a Tailscale Service.
type Host struct {
	Approval Approval `json:"approvalLevel"`
}

// Approval says whether the tailnet sends a host traffic, and who decided so.
type Approval string

// The levels of approval.
const (
	NotApproved      Approval = "not-approved"
	ApprovedByPolicy Approval = "approved:auto"
	ApprovedByHand   Approval = "approved:manual"
)

// ServiceHosts implements API. The library has no such call.
func (c *Client) ServiceHosts(ctx context.Context, name string) ([]Host, error) {
	return call(ctx, c, OpListHosts, func(ctx context.Context) ([]Host, error) {
		answer, err := get[struct {
			Hosts []Host `json:"hosts"`
		}](ctx, c, "tailnet/-/services", name, "devices")
		return answer.Hosts, err
	}, name)
}
