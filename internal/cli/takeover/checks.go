package takeover

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

// checkStart returns every reason not to start.
func (s *survey) checkStart(options Options) error {
	// Alone, because the advice for all the others is to stop the stock operator.
	if err := checkAPIProxy(s.stock); err != nil {
		return err
	}
	var errs []error
	refuse := func(format string, args ...any) { errs = append(errs, fmt.Errorf(format, args...)) }

	if len(s.stock.Running) > 0 {
		refuse("the stock operator still runs (%s): scale its Deployment to 0 and wait for its Pod to go", strings.Join(s.stock.Running, ", "))
	}
	if !s.installed {
		refuse("tailsyncer is not installed for ProxyGroups under %s: install it once the stock operator has stopped%s", settings.StockAPIGroup, s.settingsToCarry())
	}
	if len(s.groups) > 0 && s.operatorID == "" {
		refuse("Secret %s/%s does not hold the stock operator's ID: give --operator-id, the operatorID in the %s annotation of one of its Tailscale Services",
			options.Namespace, s.stateSecret(), vipsvc.OwnerAnnotation)
	}
	for _, group := range s.groups {
		switch {
		case group.DeletionTimestamp != nil:
			refuse("ProxyGroup %s is being deleted: let the stock operator finish that first", group.Name)
		case group.Spec.Tailnet != "" && s.installed && !s.serves(kinds.Tailnet):
			refuse("ProxyGroup %s sets spec.tailnet, and this installation of tailsyncer does not serve Tailnets", group.Name)
		case len(group.Status.Devices) > 0 && len(s.children[keyOf(kinds.ProxyGroup, group)]) == 0:
			refuse("ProxyGroup %s has no objects in namespace %s: give its namespace with --proxy-namespace", group.Name, options.Namespace)
		}
	}
	if records := s.recordsAtRisk(); len(records) > 0 {
		refuse("the DNSConfig would lose %s: run tailsyncer with --ungrouped=dedicated, or give each object to --drop as namespace/name", strings.Join(records, ", "))
	}
	if stock := s.stock.Deployment; stock != nil && len(s.managed) == 0 && len(s.held) > 0 && stock.Namespace != options.Namespace {
		refuse("the stock operator is in namespace %s, and has no objects in %s: give --proxy-namespace", stock.Namespace, options.Namespace)
	}
	return errors.Join(errs...)
}

// settingsToCarry lists the stock operator's settings that change what is served,
// where they are not our defaults.
func (s *survey) settingsToCarry() string {
	defaults := settings.Default()
	var flags []string
	if s.namespace != defaults.Namespace {
		flags = append(flags, "--operator-namespace="+s.namespace)
	}
	for _, setting := range []struct{ variable, flag, usual string }{
		{"OPERATOR_INGRESS_CLASS_NAME", "ingress-class", defaults.IngressClass},
		{"OPERATOR_LOGIN_SERVER", "login-server", defaults.LoginServer},
		{"OPERATOR_DEFAULT_LOAD_BALANCER", "default-load-balancer", "false"},
		{"OPERATOR_SHARED_ACME_ACCOUNT_KEY", "share-acme-account", "false"},
		{"PROXY_TAGS", "proxy-tags", strings.Join(defaults.DefaultTags, ",")},
		{"PROXY_DEFAULT_CLASS", "default-proxy-class", ""},
		{"PROXY_FIREWALL_MODE", "firewall-mode", "auto"},
	} {
		if value := s.stock.Setting(setting.variable); value != "" && value != setting.usual {
			flags = append(flags, "--"+setting.flag+"="+value)
		}
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(s.users)), func(service *corev1.Service) bool {
		return service.Spec.Type == corev1.ServiceTypeExternalName && asks.Exposed(service, defaults)
	}) {
		flags = append(flags, "--allow-external-name-backends")
	}
	if secrets := s.stock.PullSecrets(); len(secrets) > 0 {
		flags = append(flags, "--proxy-image-pull-secrets="+strings.Join(secrets, ","))
	}
	var advice string
	if len(flags) > 0 {
		advice = ", with the settings " + strings.Join(flags, " ")
	}
	if priority := s.stock.Setting("PROXY_PRIORITY_CLASS_NAME"); priority != "" {
		advice += ", and give the standalone proxies a ProxyClass with spec.statefulSet.pod.priorityClassName: " + priority
	}
	return advice
}
