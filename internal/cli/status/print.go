package status

import (
	"strings"
	"unicode"
)

var marks = map[State]string{OK: "✓", Warning: "!", Problem: "✗", Unknown: "?"}

// String draws the tree, with what to do under the first thing that is wrong.
func (n *Node) String() string {
	var text strings.Builder
	n.draw(&text, "", "")
	return text.String()
}

// draw starts the node's first line with lead, and all later ones with indent.
func (n *Node) draw(text *strings.Builder, lead, indent string) {
	beneath := indent + "  "
	if len(n.Children) > 0 {
		beneath = indent + "│ "
	}
	text.WriteString(lead + strings.Join(n.lines(), "\n"+beneath) + "\n")

	for i, child := range n.Children {
		if i < len(n.Children)-1 {
			child.draw(text, indent+"├─ ", indent+"│  ")
		} else {
			child.draw(text, indent+"└─ ", indent+"   ")
		}
	}
}

func (n *Node) lines() []string {
	text := marks[n.State] + " " + n.Kind + " " + n.Name
	for _, part := range []string{n.Reason, n.Message} {
		if part != "" {
			text += ": " + part
		}
	}
	if n.First {
		text += "\n→ Start here. " + n.Advice
	}
	return strings.Split(Printable(text), "\n")
}

// Printable keeps a tenant's annotation from steering an administrator's terminal.
func Printable(text string) string {
	return strings.Map(func(c rune) rune {
		if c != '\n' && unicode.IsControl(c) {
			return unicode.ReplacementChar
		}
		return c
	}, text)
}
