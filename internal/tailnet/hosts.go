package tailnet

import (
	"context"
	"encoding/json"
	"net/http"
)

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
		address := c.session.base.JoinPath("/api/v2/tailnet/-/services", name, "devices")
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
		if err != nil {
			return nil, err
		}
		response, err := c.library.HTTP.Do(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		var answer struct {
			Hosts []Host `json:"hosts"`
		}
		err = json.NewDecoder(response.Body).Decode(&answer)
		return answer.Hosts, err
	}, name)
}
