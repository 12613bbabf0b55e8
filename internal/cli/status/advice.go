package status

import (
	"cmp"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// advise fills in the advice for a node's reason.
func advise(node *Node, s *subject, group *groupFacts) string {
	pod, namespace := s.group+"-0", settings.Default().Namespace
	if node.Kind == kindReplica {
		pod = node.Name
	}
	if group != nil {
		namespace = cmp.Or(group.namespace, namespace)
	}
	return strings.NewReplacer(
		"{object}", "-n "+s.Namespace+" "+strings.ToLower(s.kind)+"/"+s.Name,
		"{group}", s.group, "{proxies}", namespace, "{pod}", pod,
	).Replace(reasons.Of(node.Reason).Advice)
}
