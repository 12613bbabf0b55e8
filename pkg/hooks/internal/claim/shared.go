package claim

import (
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// tailnetWarnings returns what a name's holder should know of its Tailscale Service.
func tailnetWarnings(service *v1alpha1.VIPService) []*v1alpha1.Problem {
	status := &service.Status
	warnings := []*v1alpha1.Problem{status.Conflict}
	for i := range status.Warnings {
		warnings = append(warnings, &status.Warnings[i])
	}
	if len(status.CoOwners) > 0 && service.Spec.Offer.StaysShared {
		warnings = append(warnings, v1alpha1.Problemf(reasons.SharedHostname,
			`hostname %q is also served by the cluster with operator ID %s, and clients may reach either; if that is meant, set the annotation %s to "false", and if not, choose another hostname`,
			service.Name, strings.Join(status.CoOwners, ", "), names.AnnotationExclusive))
	}
	return warnings
}

// GetsTraffic reports whether the name is served, and the tailnet sends the proxies
// its traffic. One that lacks a port keeps its address, at which another cluster answers.
func (s *Status) GetsTraffic() bool {
	return s.Served() && len(s.VIPService.Status.MissingPorts) == 0
}
