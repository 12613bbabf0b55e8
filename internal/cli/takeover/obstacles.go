package takeover

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/cli/flags"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

// The code here says why a takeover may not start, and which objects it has to leave as they are.

// checkStart returns every reason not to start.
func (s *survey) checkStart(options Options) error {
	// This reason is given alone, because the others advise stopping the stock operator, which would lock users out.
	if err := checkAPIProxy(s.stock); err != nil {
		return err
	}
	var errs []error
	refuse := func(format string, args ...any) { errs = append(errs, fmt.Errorf(format, args...)) }

	if len(s.stock.Running) > 0 {
		refuse("the stock operator still runs (%s): scale its Deployment to 0 and wait for its Pod to go", strings.Join(s.stock.Running, ", "))
	}
	if !s.installed {
		refuse("tailsyncer is not installed for ProxyGroups under %s: install it once the stock operator has stopped%s",
			settings.StockAPIGroup, s.settingsToCarry())
	}
	if len(s.groups) > 0 && s.operatorID == "" {
		refuse("Secret %s/%s does not hold the stock operator's ID: "+
			"give --operator-id, the operatorID in the %s annotation of one of its Tailscale Services",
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
		refuse("the DNSConfig would lose %s: run tailsyncer with --ungrouped=dedicated, or give each object to --drop as namespace/name",
			strings.Join(records, ", "))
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
	var args []string
	if s.namespace != defaults.Namespace {
		args = append(args, "--operator-namespace="+s.namespace)
	}
	for _, setting := range []struct{ flag, usual string }{
		{"ingress-class", defaults.IngressClass},
		{"login-server", defaults.LoginServer},
		{"default-load-balancer", "false"},
		{"share-acme-account", "false"},
		{"proxy-tags", strings.Join(defaults.DefaultTags, ",")},
		{"default-proxy-class", ""},
		{"firewall-mode", "auto"},
	} {
		if value := s.stock.Setting(flags.Variable(setting.flag)); value != "" && value != setting.usual {
			args = append(args, "--"+setting.flag+"="+value)
		}
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(s.users)), func(service *corev1.Service) bool {
		return service.Spec.Type == corev1.ServiceTypeExternalName && asks.Exposed(service, defaults)
	}) {
		args = append(args, "--allow-external-name-backends")
	}
	if secrets := s.stock.PullSecrets(); len(secrets) > 0 {
		args = append(args, "--proxy-image-pull-secrets="+strings.Join(secrets, ","))
	}
	var advice string
	if len(args) > 0 {
		advice = ", with the settings " + strings.Join(args, " ")
	}
	if priority := s.stock.Setting("PROXY_PRIORITY_CLASS_NAME"); priority != "" {
		advice += ", and give the standalone proxies a ProxyClass with spec.statefulSet.pod.priorityClassName: " + priority
	}
	return advice
}

// apiProxyAdvice has its steps in an order in which the administrator never loses access to the cluster.
const apiProxyAdvice = `the stock operator serves the Kubernetes API on its own device, %[1]s (%[2]s), ` +
	`and stopping it cuts off everyone who connects that way.
That device can't be taken over. Replace it while the stock operator still runs:

1. Add this to the tailnet policy. Copy "src"%[3]s from the grants whose "dst" is %[4]s.

     "autoApprovers": {"services": {"svc:%[5]s": [%[6]q]}},
     "grants": [
       {"src": ["autogroup:admin"], "dst": ["svc:%[5]s"], "ip": ["tcp:443"]},%[7]s
     ],

2. Create this group%[8]s.

     apiVersion: tailscale.com/v1alpha1
     kind: ProxyGroup
     metadata:
       name: %[5]s
     spec:
       type: kube-apiserver
       tags: [%[6]q]
       kubeAPIServer:
         mode: %[9]s

3. Point every kubeconfig at the group's status.url, and try one. RBAC bindings stay as they are.

4. Turn the old proxy off, with the chart's apiServerProxyConfig.mode=false or with:

     kubectl -n %[10]s set env deployment/%[11]s %[2]s=false`

// checkAPIProxy refuses for as long as the Deployment has the in-process API server
// proxy on. Nothing in the cluster tells whether someone uses it.
func checkAPIProxy(stock stockoperator.Installation) error {
	mode, variable := stock.APIServerProxy()
	if mode == "" {
		return nil
	}
	const group = "kube-api"
	tag, _, _ := strings.Cut(cmp.Or(stock.Setting("PROXY_TAGS"), "tag:k8s"), ",")
	var alsoCopy, capability, prerequisite string
	if mode == tailscale.ModeAuth {
		alsoCopy = ` and "impersonate"`
		// The capability is looked up on the device that answers, not on the Service.
		capability = fmt.Sprintf("\n       "+`{"src": ["autogroup:admin"], "dst": [%q], `+
			`"app": {"tailscale.com/cap/kubernetes": [{"impersonate": {"groups": ["GROUP"]}}]}},`, tag)
		prerequisite = ", and set the chart's apiServerProxyConfig.allowImpersonation=true, which keeps its ServiceAccount"
	}
	return fmt.Errorf(apiProxyAdvice, cmp.Or(stock.Setting("OPERATOR_HOSTNAME"), "tailscale-operator"), variable, alsoCopy,
		cmp.Or(stock.Setting("OPERATOR_INITIAL_TAGS"), "tag:k8s-operator"), group, tag, capability, prerequisite, mode,
		stock.Deployment.Namespace, stock.Deployment.Name)
}

// leftover is an object that can't be taken over. Nothing of it is touched.
type leftover struct {
	parentKey
	why string
}

func (l leftover) String() string { return l.parentKey.String() + ": " + l.why }

// setAside returns the held objects that can be taken over. The leftovers are the others, and the proxies that nothing asks for.
func (s *survey) setAside(all []stockoperator.Held, drop []string) (held []stockoperator.Held, left []leftover) {
	accounted := map[parentKey]bool{}
	for _, object := range all {
		key := keyOf(object.Kind, object)
		accounted[key] = object.Kind.Role != kinds.Annotated || object.Standalone()
		if why := s.obstacle(object, drop); why != "" {
			left = append(left, leftover{key, why})
		} else {
			held = append(held, object)
		}
	}
	for _, group := range s.groups {
		accounted[keyOf(kinds.ProxyGroup, group)] = true
	}
	for _, object := range s.managed {
		if key := parentOf(object); object.runsPods() && !object.adopted() && key.kind != nil && !accounted[key] {
			left = append(left, leftover{key, fmt.Sprintf("it no longer asks for %s; delete that, its Service and Secrets, and its device", object)})
		}
	}
	return held, left
}

func (s *survey) isLeft(key parentKey) bool {
	return slices.ContainsFunc(s.left, func(l leftover) bool { return l.parentKey == key })
}

const needsDedicated = "it names no ProxyGroup, and tailsyncer does not run with --ungrouped=dedicated"

// obstacle says why an object can't be taken over, or returns "". Before tailsyncer
// is installed, it takes the installation to be complete.
func (s *survey) obstacle(held stockoperator.Held, drop []string) string {
	kind := held.Kind
	switch {
	case kind == kinds.ProxyGroup, kind.Role == kinds.Annotated && !held.Standalone():
		return ""
	case kind.Role == kinds.Unserved:
		return "tailsyncer does not serve this kind"
	case held.DeletionTimestamp != nil && (kind.RunsPods || held.Standalone()):
		return "it is being deleted; start the stock operator for long enough to finish that"
	case held.Standalone() && dropped(drop, held.Namespace+"/"+held.Name):
		return "--drop names it"
	case held.Standalone() && s.ignoresUngrouped():
		return needsDedicated
	case !held.Standalone() && s.installed && !s.serves(kind):
		return fmt.Sprintf("controller %s is not installed", kind.Controllers[0].Name())
	default:
		return ""
	}
}

// ignoresUngrouped reports whether the syncer runs with --ungrouped=ignore. It is false until the Binder has a status.
func (s *survey) ignoresUngrouped() bool {
	return s.installed && s.binder.Status.OperatorID != "" && s.binder.Status.Ungrouped == ""
}

// serves reports whether our controller for a kind is installed, and for the stock API group.
func (s *survey) serves(kind *kinds.Kind) bool {
	if len(kind.Controllers) == 0 || s.controllers[kind.Controllers[0].Name()] == nil {
		return false
	}
	parents, want := s.controllers[kind.Controllers[0].Name()].Parents(), kind.StockResource().GroupVersion().String()
	return slices.ContainsFunc(parents, func(rule kube.ResourceRule) bool { return rule.APIVersion == want })
}

// recordsAtRisk returns the DNS names that would end with the stock DNSConfig, since
// they lead to proxies that stay the stock operator's.
func (s *survey) recordsAtRisk() (records []string) {
	if !slices.ContainsFunc(s.held, func(held stockoperator.Held) bool { return held.Kind == kinds.DNSConfig }) {
		return nil
	}
	for _, left := range s.left {
		for _, child := range s.children[left.parentKey] {
			if name := child.GetAnnotations()["tailscale.com/magic-dnsname"]; name != "" && left.why == needsDedicated {
				records = append(records, fmt.Sprintf("%s (%s)", name, left.parentKey))
			}
		}
	}
	return records
}
