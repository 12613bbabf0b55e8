package takeover

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
)

// awaitNames holds the groups back until rebuilding their configs would lose nothing.
func (s *survey) awaitNames(drop []string) []step {
	var steps []step
	for _, group := range s.groups {
		served, err := s.servedBy(group)
		if err != nil {
			return []step{{description: "stop, as " + err.Error(), blocker: err.Error()}}
		}
		for _, service := range slices.Sorted(maps.Keys(served)) {
			hostname := names.Hostname(service)
			if missing := s.missing(hostname, group.Name, served[service]); missing != "" && !dropped(drop, hostname) {
				steps = append(steps, step{
					description: fmt.Sprintf("wait for VIPService %s to be ready on ProxyGroup %s", hostname, group.Name),
					blocker:     fmt.Sprintf("%s %s (see syncer status -A; --drop %s gives the name up)", service, missing, hostname),
				})
			}
		}
	}
	return steps
}

func dropped(drop []string, name string) bool {
	return slices.ContainsFunc(drop, func(given string) bool {
		return names.Hostname(strings.ToLower(strings.TrimSpace(given))) == name
	})
}

// servedBy returns the Tailscale Services in a group's configs, and whether each is advertised.
func (s *survey) servedBy(group *tailscale.ProxyGroup) (map[string]bool, error) {
	var serve struct{ Services map[string]json.RawMessage }
	var translations map[string]json.RawMessage
	if files := s.configMaps[group.Name+"-ingress-config"]; files != nil {
		if err := cmp.Or(decodeFile(files, ingressconfig.ServeFile, &serve), decodeFile(files, ingressconfig.TranslationFile, &translations)); err != nil {
			return nil, err
		}
	}
	served := map[string]bool{}
	for _, entries := range []map[string]json.RawMessage{serve.Services, translations} {
		for service := range entries {
			served[service] = false
		}
	}

	for _, secret := range s.secrets {
		if secret.Labels[names.LabelSecretType] != kubetypes.LabelSecretTypeConfig || secret.Labels[names.LabelParent] != group.Name {
			continue
		}
		if err := addConfigured(served, secret); err != nil {
			return nil, err
		}
	}
	return served, nil
}

func decodeFile(files *corev1.ConfigMap, key string, into any) error {
	text := cmp.Or(string(files.BinaryData[key]), files.Data[key], "{}")
	if err := json.Unmarshal([]byte(text), into); err != nil {
		return fmt.Errorf("%s of ConfigMap %s can't be read: %w", key, files.Name, err)
	}
	return nil
}

// addConfigured reads the config of containerboot and of k8s-proxy alike.
func addConfigured(served map[string]bool, secret *corev1.Secret) error {
	for key, text := range secret.Data {
		var config struct {
			AdvertiseServices []string
			APIServerProxy    struct{ ServiceName string }
		}
		if json.Unmarshal(text, &config) != nil {
			return fmt.Errorf("%s of Secret %s is not a proxy's config", key, secret.Name) // The cause may quote an auth key.
		}
		if service := config.APIServerProxy.ServiceName; service != "" && !served[service] {
			served[service] = false
		}
		for _, service := range config.AdvertiseServices {
			served[service] = true
		}
	}
	return nil
}

// missing says what a name lacks to be served as it is now, or returns "".
func (s *survey) missing(hostname, group string, advertised bool) string {
	service := s.services[hostname]
	switch {
	case service == nil:
		return "has no VIPService"
	case service.Spec.Phase != v1alpha1.PhaseBound || !ingressconfig.Serves(service, group):
		return "is not bound to ProxyGroup " + group
	case len(service.Status.Addresses) == 0:
		return "is not registered" + s.whyNotReady(service)
	case service.Spec.Offer.NeedsCertificate() && !s.hasCertificate(service):
		return "does not have its certificate" + s.whyNotReady(service)
	case advertised && !ingressconfig.Advertise(service, group):
		return "would not be advertised" + s.whyNotReady(service)
	default:
		return ""
	}
}

// hasCertificate accepts a pending one only if the stock operator had none either.
func (s *survey) hasCertificate(service *v1alpha1.VIPService) bool {
	secret := s.secrets[service.Spec.FQDN]
	return service.CertificateState() == v1alpha1.CertificateIssued ||
		service.CertificateState() == v1alpha1.CertificatePending && secret != nil && len(secret.Data[corev1.TLSCertKey]) == 0
}

// whyNotReady quotes a VIPService's problem, and what to do if waiting will not end it.
func (s *survey) whyNotReady(service *v1alpha1.VIPService) string {
	ready := meta.FindStatusCondition(service.Status.Conditions, kinds.VIPService.Summary)
	if ready == nil {
		return ""
	}
	why, holder := ": "+ready.Reason+": "+ready.Message, service.Spec.Holder
	if reasons.Of(ready.Reason).Severity != reasons.Error {
		return why
	}
	return why + ". " + reasons.Advise(ready.Reason, reasons.Subject{
		Kind: holder.Kind, Namespace: holder.Namespace, Name: holder.Name, Group: service.Spec.ProxyGroup, Proxies: s.namespace,
	})
}
