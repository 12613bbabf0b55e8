package reasons

import "strings"

// Fixer is a set of people who can act on a reason.
type Fixer int

// The fixers.
const (
	// Owner is anyone with the edit role in the object's namespace. If a reason has this
	// fixer, its texts name an administrator in each clause that asks for more than that role.
	Owner Fixer = 1 << iota
	// OtherOwner has that role in the namespace of an object that this one refers to.
	OtherOwner
	// ClusterAdmin runs tailsyncer, its groups and its policies.
	ClusterAdmin
	// TailnetAdmin may use the admin console, and edit the tailnet's policy.
	TailnetAdmin
)

func (f Fixer) String() string {
	var people []string
	for bit, person := range []string{
		"the object's owner", "the owner of what it refers to", "a cluster administrator", "a tailnet administrator",
	} {
		if f&(1<<bit) != 0 {
			people = append(people, person)
		}
	}
	return strings.Join(people, " or ")
}

// FixerNote returns what ends a reason's message on a tenant's object. It is in brackets, since a message may end in a command.
func FixerNote(reason string) string {
	switch row := Of(reason); {
	case row.Fixer == 0:
		return ""
	case row.Severity == Progress:
		return " [who can help if it lasts: " + row.Fixer.String() + "]"
	default:
		return " [who can fix it: " + row.Fixer.String() + "]"
	}
}
