package status

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// State is how a link of a name's chain stands, or a check of doctor's.
type State string

// The states.
const (
	OK State = "ok"
	// Warning is at fault, but stops no traffic.
	Warning State = "warning"
	Problem State = "problem"
	// Unknown could not be read, or waits for an earlier link.
	Unknown State = "unknown"
)

// Mark returns the sign that starts a line of text about something in the state.
func (s State) Mark() string {
	return map[State]string{OK: "✓", Warning: "!", Problem: "✗", Unknown: "?"}[s]
}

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

// overrule makes the node a problem, in place of any warning that it has.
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

// Find returns the topmost node that is in a state, and not merely as a Consequence, or nil.
func (n *Node) Find(state State) *Node {
	for node := range n.All() {
		if node.State == state && !node.Consequence {
			return node
		}
	}
	return nil
}

// All returns the node and its descendants from top to bottom.
func (n *Node) All() iter.Seq[*Node] {
	nodes := []*Node{n}
	for _, child := range n.Children {
		nodes = slices.AppendSeq(nodes, child.All())
	}
	return slices.Values(nodes)
}

// String draws the tree, with what to do under the first thing that is wrong.
func (n *Node) String() string { return n.draw("", "") }

// draw starts the node's first line with lead, and all later ones with indent.
func (n *Node) draw(lead, indent string) string {
	text := n.State.Mark() + " " + n.Kind + " " + n.Name
	for _, part := range []string{n.Reason, n.Message} {
		if part != "" {
			text += ": " + part
		}
	}
	if n.First {
		text += "\n→ Start here. " + n.Advice
	}
	beneath := indent + "  "
	if len(n.Children) > 0 {
		beneath = indent + "│ "
	}
	text = lead + strings.ReplaceAll(PrintableLines(text), "\n", "\n"+beneath) + "\n"

	for i, child := range n.Children {
		if i < len(n.Children)-1 {
			text += child.draw(indent+"├─ ", indent+"│  ")
		} else {
			text += child.draw(indent+"└─ ", indent+"   ")
		}
	}
	return text
}

// Printable escapes what would let a user's text start a line of its own, or steer an administrator's terminal.
func Printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return text
	}
	return strings.ReplaceAll(strings.Trim(strconv.QuoteToGraphic(text), `"`), `\"`, `"`)
}

// PrintableLines is [Printable] for a text whose line breaks are meant.
func PrintableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}
