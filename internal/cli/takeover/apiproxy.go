package takeover

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
)

// The steps come in this order so that whoever takes them never loses the way in.
const apiProxyAdvice = `the stock operator serves the Kubernetes API on its own device, %[1]s (%[2]s), and stopping it cuts off everyone who connects that way.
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
		capability = fmt.Sprintf("\n       "+`{"src": ["autogroup:admin"], "dst": [%q], "app": {"tailscale.com/cap/kubernetes": [{"impersonate": {"groups": ["GROUP"]}}]}},`, tag)
		prerequisite = ", and set the chart's apiServerProxyConfig.allowImpersonation=true, which keeps its ServiceAccount"
	}
	return fmt.Errorf(apiProxyAdvice, cmp.Or(stock.Setting("OPERATOR_HOSTNAME"), "tailscale-operator"), variable, alsoCopy,
		cmp.Or(stock.Setting("OPERATOR_INITIAL_TAGS"), "tag:k8s-operator"), group, tag, capability, prerequisite, mode,
		stock.Deployment.Namespace, stock.Deployment.Name)
}
