package v1alpha1

import (
	"fmt"
	"strings"
)

// ConditionReady is the condition that sums up a VIPService or a ProxyGroup.
const ConditionReady = "Ready"

// maxMessage bounds a message, which may quote what a user or the API sent.
const maxMessage = 1024

// Problem says why something is not as it was asked for, and what to do.
type Problem struct {
	// Reason is one CamelCase word, listed in the manual.
	Reason string `json:"reason"`
	// Message is for people.
	Message string `json:"message"`
}

// Problemf returns a Problem with a formatted message of bounded length.
func Problemf(reason, format string, args ...any) *Problem {
	message := fmt.Sprintf(format, args...)
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	return &Problem{Reason: reason, Message: message}
}

func (p Problem) String() string { return p.Reason + ": " + p.Message }
