// Package status explains why a name is, or is not, on the tailnet. It reads
// what the user may read, and builds a tree from an Ingress, Service or
// ProxyGroup down to the replicas, in the order in which things must go right.
package status

import (
	"fmt"
	"iter"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// State is how one link of the chain stands.
type State string

// The states of a node.
const (
	OK State = "ok"
	// Warning is at fault, but stops no traffic.
	Warning State = "warning"
	Problem State = "problem"
	// Unknown is hidden from the user, or waits for an earlier link.
	Unknown State = "unknown"
)

// Node is one link of the chain.
type Node struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	State   State  `json:"state"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// First marks the first thing that is wrong in a tree. Only it has Advice.
	First    bool    `json:"first,omitempty"`
	Advice   string  `json:"advice,omitempty"`
	Children []*Node `json:"children,omitempty"`
	// KeptUntil is when something that is kept for a time will be released.
	KeptUntil time.Time `json:"keptUntil,omitzero"`

	// Consequence marks a problem that only follows from those of the node's children.
	Consequence bool `json:"-"`
	// Hidden says that the state is unknown because the user may not read something.
	Hidden bool `json:"-"`
	// namespace is that of a replica's Pod.
	namespace string
}

// The kinds of node that are no Kubernetes kind.
const (
	kindClaim            = string(reasons.Claim)
	kindTailscaleService = string(reasons.TailscaleService)
	kindCertificate      = string(reasons.Certificate)
	kindEgressRoute      = string(reasons.EgressRoute)
)

// KindReplica is the kind of a node that stands for one Pod.
const KindReplica = "Replica"

func newNode(kind, name string) *Node { return &Node{Kind: kind, Name: name, State: OK} }

func (n *Node) fine(format string, args ...any) *Node {
	n.Message = fmt.Sprintf(format, args...)
	return n
}

func (n *Node) unknown(message string) *Node {
	n.State, n.Message = Unknown, message
	return n
}

func (n *Node) hide(message string) *Node {
	n.Hidden = true
	return n.unknown(message)
}

// overrule is failf in place of any warning that the node has.
func (n *Node) overrule(reason, message string) *Node {
	n.State, n.Reason, n.Message = Problem, reason, message
	return n
}

func (n *Node) failf(reason, format string, args ...any) *Node {
	return n.fail(v1alpha1.Problemf(reason, format, args...))
}

func (n *Node) fail(problem *v1alpha1.Problem) *Node { return n.report(Problem, problem) }

func (n *Node) warn(problem *v1alpha1.Problem) *Node { return n.report(Warning, problem) }

// report keeps the first problem as the reason, and lists later ones below it.
func (n *Node) report(state State, problem *v1alpha1.Problem) *Node {
	if n.Reason != "" {
		n.Message += "\n" + problem.String()
		return n
	}
	n.State, n.Reason, n.Message = state, problem.Reason, problem.Message
	return n
}

func (n *Node) add(children ...*Node) *Node {
	n.Children = append(n.Children, children...)
	return n
}

// All yields the node and its descendants from top to bottom.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Find returns the topmost node that is in a state on its own account, or nil.
func (n *Node) Find(state State) *Node {
	for node := range n.All() {
		if node.State == state && !node.Consequence {
			return node
		}
	}
	return nil
}
