package reasons

import "regexp"

// Health is what a problem means to a GitOps tool. A greater value is worse.
type Health int

// The states of health.
const (
	// Healthy is for a problem that does not keep the object from working as asked.
	Healthy Health = iota
	// Reconciling is for a problem that may end with no one's help.
	Reconciling
	// Stalled is for a problem that needs a person.
	Stalled
)

// String returns the state's name. Reconciling and Stalled are the conditions that kstatus reads.
func (h Health) String() string { return [...]string{"Healthy", "Reconciling", "Stalled"}[h] }

// The values of [Row.Waits] that several reasons share.
var (
	always = regexp.MustCompile(``)
	// ifAbsent tells an object that is yet to be applied from one that is wrong, where one reason covers both.
	ifAbsent = regexp.MustCompile(`does not exist|there is no `)
)

// HealthOf returns what a reason with a message means to a GitOps tool.
func HealthOf(reason, message string) Health {
	switch row := Of(reason); {
	case row.Severity == Progress, row.Waits != nil && row.Waits.MatchString(message):
		return Reconciling
	case row.Severity == Error, row.Stalls:
		return Stalled
	default:
		return Healthy
	}
}
