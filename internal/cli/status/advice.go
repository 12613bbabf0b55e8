package status

import (
	"cmp"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// advise fills in the advice for a node's reason.
func advise(node *Node, s *subject, group *groupFacts) string {
	about := reasons.Subject{Kind: s.kind.Name, Namespace: s.Namespace, Name: s.Name, Group: s.group, Proxies: settings.Default().Namespace}
	if node.Kind == kindReplica {
		about.Pod = node.Name
	}
	if group != nil {
		about.Proxies = cmp.Or(group.namespace, about.Proxies)
	}
	return reasons.Advise(node.Reason, about)
}
