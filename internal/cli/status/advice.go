package status

import (
	"cmp"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// advise fills in the advice for a node's reason.
func advise(node *Node, s *subject, group *groupFacts) string {
	about := reasons.Subject{Kind: s.kind.Name, Namespace: s.Namespace, Name: s.Name, Group: s.group, Proxies: settings.Default().Namespace}
	if group != nil {
		about.Proxies = cmp.Or(group.namespace, about.Proxies)
	}
	if node.Kind == KindReplica {
		about.Pod, about.Proxies = node.Name, cmp.Or(node.namespace, about.Proxies)
		about.Group = strings.TrimSuffix(strings.TrimRight(node.Name, "0123456789"), "-")
	}
	return reasons.Advise(node.Reason, about)
}
