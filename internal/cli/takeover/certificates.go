package takeover

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

func isCertificate(object managedObject) bool {
	return object.label(names.LabelSecretType) == kubetypes.LabelSecretTypeCerts
}

// certificateHolder returns the VIPService that needs the certificate for a
// full name, or nil. The stock Secret, Role and RoleBinding all have that name.
func (s *survey) certificateHolder(fqdn string) *v1alpha1.VIPService {
	hostname, _, _ := strings.Cut(fqdn, ".")
	if service := s.services[hostname]; service != nil && service.Spec.FQDN == fqdn && service.Spec.Offer.NeedsCertificate() {
		return service
	}
	return nil
}

// markCertificates labels the TLS Secrets so that the VIPServices, which don't exist yet, may adopt them.
func (s *survey) markCertificates() (steps []step) {
	mark := metadata{Labels: map[string]*string{names.LabelAdopt: new("true")}}
	for _, object := range s.managed {
		unmarked := object.label(names.LabelAdopt) != "true" && !object.adopted()
		if isCertificate(object) && s.pending(object.label(names.LabelProxyGroup)) && unmarked {
			steps = append(steps, edit(object.resource, object, mark, "label %s with %s", object, names.LabelAdopt))
		}
	}
	return steps
}

// unmarkCertificates takes that label off the Secrets that have been adopted.
func (s *survey) unmarkCertificates() (steps []step) {
	unmark := metadata{Labels: map[string]*string{names.LabelAdopt: nil}}
	for _, object := range s.managed {
		if object.label(names.LabelAdopt) != "" && metav1.GetControllerOf(object) != nil {
			steps = append(steps, edit(object.resource, object, unmark, "remove %s from %s", names.LabelAdopt, object))
		}
	}
	return steps
}

// removeCertificateRoles waits for the group's one Role to cover each name: the
// issuing proxy reads the Secret on every TLS handshake.
func (s *survey) removeCertificateRoles() (steps []step) {
	for _, object := range s.managed {
		if object.resource != kube.Roles && object.resource != kube.RoleBindings || object.label(names.LabelDomain) == "" {
			continue
		}
		group, secret := object.label(names.LabelProxyGroup), object.GetName()
		removal := deletion(object)
		switch holder := s.certificateHolder(secret); {
		case covers(s.roles[group], secret):
		case s.pending(group) || holder != nil && holder.Spec.ProxyGroup == group && holder.Spec.Phase == v1alpha1.PhaseBound:
			removal.blocker = fmt.Sprintf("Role %s does not list Secret %s yet", group, secret)
		default:
			continue // Nothing claims the name.
		}
		steps = append(steps, removal)
	}
	return steps
}

func covers(role *rbacv1.Role, secret string) bool {
	lists := func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.ResourceNames, secret) }
	return role != nil && slices.ContainsFunc(role.Rules, lists)
}

// releaseAccounts leaves the Secret of the shared ACME accounts where it is, for the groups to go on using.
func (s *survey) releaseAccounts() []step {
	secret := s.secrets[names.ACMEAccounts]
	if secret == nil || !slices.Contains(secret.Finalizers, names.StockAccountsFinalizer) {
		return nil
	}
	return []step{edit(kube.Secrets, secret, metadata{Finalizers: withoutStockFinalizers(secret.Finalizers)},
		"remove %s from %s", names.StockAccountsFinalizer, kube.Describe("Secret", secret))}
}
