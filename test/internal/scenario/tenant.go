package scenario

import (
	"fmt"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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

// checkTenantMessages checks the lines of a namespaced object's status annotation, and each of our conditions that does not hold.
func checkTenantMessages(item *unstructured.Unstructured) error {
	if item.GetNamespace() == "" {
		return nil
	}
	var texts []string
	if text := item.GetAnnotations()[names.AnnotationStatus]; text != "" {
		texts = strings.Split(text, "\n")
	}
	for _, condition := range conditions(item) {
		if condition.Status != metav1.ConditionTrue && strings.HasPrefix(condition.Type, "Tails") {
			texts = append(texts, condition.Message)
		}
	}
	for _, text := range texts {
		if err := checkTenantText(text); err != nil {
			return err
		}
	}
	return nil
}
