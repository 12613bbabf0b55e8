package scenario

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
)

var (
	// privileged matches what a user cannot reach with the edit role in one namespace.
	privileged = regexp.MustCompile(strings.Join([]string{
		`syncer (doctor|takeover|setup|uninstall|status proxygroup)`,
		`kubectl \w+ (-A|-n \{proxies\}|-n tailscale |binder|proxygroup|proxyclass|tailnet|vipservice|statefulset)`,
		`(^|[\s` + "`" + `])--[a-z]`,
		`\blogs?\b`,
		`admin console`,
		`autoApprovers|tagOwners|nodeAttrs|tailnet('s)? policy (lets|must)`,
		`(?i:\b(create|correct|change|give|delete|raise|set|edit|add)\b).* (ProxyClass|ExposurePolicy|VIPService|GatewayClass|IngressClass)\b`,
		`(?i:\b(create|correct|change|delete|raise|edit|annotate)) (the )?ProxyGroup`,
	}, "|"))
	clauseEnd = regexp.MustCompile(`[;.] `)
	fixerNote = regexp.MustCompile(` \[who can (?:fix it|help if it lasts): ([^\]]+)\]`)
)

// checkTenantText fails unless a text ends by saying who can fix the problem. Where that may be the object's
// owner, each clause that asks for more than the edit role must name an administrator.
func checkTenantText(text string) error {
	notes := fixerNote.FindAllStringSubmatch(text, -1)
	if !strings.HasSuffix(text, "]") || notes == nil {
		return fmt.Errorf("%q does not say who can fix it", text)
	}
	for i, part := range fixerNote.Split(text, -1)[:len(notes)] {
		if part == "" {
			return fmt.Errorf("%q does not say what is wrong", text)
		}
		for _, clause := range clauseEnd.Split(part, -1) {
			asked := privileged.FindString(clause)
			if asked != "" && strings.Contains(notes[i][1], reasons.Owner.String()) && !strings.Contains(clause, "administrator") {
				return fmt.Errorf("%q asks a tenant for %q, and does not say that it takes an administrator", text, asked)
			}
		}
	}
	return nil
}

// checkTenantMessages checks the lines of a namespaced object's status annotation, and the problems in our conditions on it.
func checkTenantMessages(item *unstructured.Unstructured) error {
	if item.GetNamespace() == "" {
		return nil
	}
	var texts []string
	if text := item.GetAnnotations()[names.AnnotationStatus]; text != "" {
		texts = strings.Split(text, "\n")
	}
	for _, condition := range ourConditions(item) {
		lines := strings.Split(condition.Message, "\n")
		// An egress Service's reason has a digest, and so no row.
		if reasons.Of(condition.Reason).Severity == reasons.Normal || strings.HasPrefix(condition.Reason, "ConfiguredFor:") {
			lines = lines[1:] // A route's warnings follow the good news.
		}
		texts = append(texts, lines...)
	}
	for _, text := range texts {
		if err := checkTenantText(text); err != nil {
			return err
		}
	}
	return nil
}

// ourConditions returns what the hooks have written on a Service, on a Gateway and its listeners, or on a route.
func ourConditions(item *unstructured.Unstructured) (ours []metav1.Condition) {
	var status struct {
		Conditions []metav1.Condition
		Listeners  []gatewayapi.ListenerStatus
		Parents    []gatewayapi.ParentStatus
	}
	_ = json.Unmarshal(marshal(item.Object["status"]), &status) // The API server checked its shape.
	for _, parent := range status.Parents {
		if parent.IsOurs() {
			ours = append(ours, parent.Conditions...)
		}
	}
	if accepted := meta.FindStatusCondition(status.Conditions, gatewayapi.ConditionAccepted); accepted != nil &&
		strings.Contains(accepted.Message, gatewayapi.Controller) {
		for _, listener := range status.Listeners {
			ours = append(ours, listener.Conditions...)
		}
		return append(ours, status.Conditions...)
	}
	return append(ours, slices.DeleteFunc(status.Conditions, func(c metav1.Condition) bool { return !strings.HasPrefix(c.Type, "Tails") })...)
}
