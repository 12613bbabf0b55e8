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

// offerCertificates lets VIPServices, which don't exist yet, take the TLS Secrets.
func (s *survey) offerCertificates() []step {
	var steps []step
	for _, object := range s.managed {
		if isCertificate(object) && s.pending(object.label(names.LabelProxyGroup)) && object.label(names.LabelAdopt) != "true" && !object.adopted() {
			steps = append(steps, step{
				description: fmt.Sprintf("label %s with %s", object, names.LabelAdopt),
				change:      patchMetadata(object.resource, object, metadata{Labels: map[string]*string{names.LabelAdopt: new("true")}}),
			})
		}
	}
	return steps
}

// withdrawCertificates takes the offer off the Secrets that have been taken.
func (s *survey) withdrawCertificates() []step {
	var steps []step
	for _, object := range s.managed {
		if object.label(names.LabelAdopt) != "" && metav1.GetControllerOf(object) != nil {
			steps = append(steps, step{
				description: fmt.Sprintf("remove %s from %s", names.LabelAdopt, object),
				change:      patchMetadata(object.resource, object, metadata{Labels: map[string]*string{names.LabelAdopt: nil}}),
			})
		}
	}
	return steps
}

// removeCertificateRoles waits for the group's one Role to cover each name: the
// issuing proxy reads the Secret on every TLS handshake.
func (s *survey) removeCertificateRoles() []step {
	var steps []step
	for _, object := range s.managed {
		if object.resource != kube.Roles && object.resource != kube.RoleBindings || object.label(names.LabelDomain) == "" {
			continue
		}
		group, secret := object.label(names.LabelProxyGroup), object.GetName()
		removal := step{description: "delete " + object.String(), change: remove(object.resource, object)}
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
	return role != nil && slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.ResourceNames, secret) })
}
