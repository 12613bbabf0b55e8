package ignored

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

func TestProtection(t *testing.T) {
	const nginx = "nginx.ingress.kubernetes.io/"
	for _, test := range []struct{ key, value, says string }{
		{nginx + "auth-url", "https://a", "a login"},
		{nginx + "auth-type", "basic", "a login"},
		{nginx + "auth-tls-secret", "ca", "client certificates"},
		{nginx + "whitelist-source-range", "192.0.2.0/24", "an allow-list"},
		{nginx + "denylist-source-range", "0.0.0.0/0", "an allow-list"},
		{nginx + "configuration-snippet", "deny all;", "may include"},
		{"NGINX.ingress.kubernetes.io/Auth-URL", "https://a", "a login"},
		{"nginx.org/basic-auth-secret", "users", "a login"},
		{"traefik.ingress.kubernetes.io/router.middlewares", "a", "may include"},
		{"traefik.ingress.kubernetes.io/router.tls.options", "mutual", "client certificates"},
		{"alb.ingress.kubernetes.io/inbound-cidrs", "192.0.2.0/24", "an allow-list"},
		{"haproxy.org/allow-list", "192.0.2.0/24", "an allow-list"},
		{"haproxy.org/client-ca", "ca", "client certificates"},
		{"haproxy-ingress.github.io/oauth", "oauth2_proxy", "a login"},
		{"konghq.com/plugins", "key", "may include"},
		{"service.beta.kubernetes.io/load-balancer-source-ranges", "192.0.2.0/24", "an allow-list"},
		{"tailscale.com/tag", "tag:a", "misspelling of tailscale.com/tags"},
		{"tailscale.com/tgas", "tag:a", "misspelling of tailscale.com/tags"},
		{"tailscale.io/Tags", "tag:a", "misspelling of tailscale.com/tags"},
		{"tailsyncer.dev/tags", "tag:a", "misspelling of tailscale.com/tags"},
		{"tailsacle.com/tags", "tag:a", "misspelling of tailscale.com/tags"},
		{"tailscale.com/proxygroup", "partner", "misspelling of tailscale.com/proxy-group"},
		{"tailscale.com/tcp-forward", "true", "misspelling of tailsyncer.dev/tcp-forward"},

		{key: nginx + "enable-global-auth", value: "false"},
		{key: nginx + "whitelist-source-range", value: "0.0.0.0/0, ::/0"},
		{key: nginx + "limit-whitelist", value: "192.0.2.0/24"},
		{key: nginx + "proxy-body-size", value: "0"},
		{key: nginx + "rewrite-target", value: "/"},
		{key: "cert-manager.io/cluster-issuer", value: "auth"},
		{key: "gethomepage.dev/widget.auth", value: "a"},
		{key: "example.com/tags", value: "a"},
		{key: "tailscale.com/tags", value: "tag:a"},
		{key: "tailsyncer.dev/retian", value: "7d"},
		{key: "tailsyncer.dev/status", value: "A: b"},
	} {
		object := &metav1.ObjectMeta{Annotations: map[string]string{test.key: test.value}}
		got := ProtectionOf(object, nil).Refusal
		if (got != nil) != (test.says != "") ||
			(got != nil && (!strings.Contains(got.Message, test.key) || !strings.Contains(got.Message, test.says))) {
			t.Errorf("%+v: got %v", test, got)
		}
		object.Annotations[names.AnnotationPolicySuffices] = " other/key,\r\n" + strings.ToUpper(test.key) + "\n"
		if found := ProtectionOf(object, nil); found.Refusal != nil || (len(found.Waived) == 1) != (test.says != "") {
			t.Errorf("%+v, listed: got %+v", test, found)
		}
	}
}

func TestListingOneProtectionCoversNoOther(t *testing.T) {
	object := &metav1.ObjectMeta{Annotations: map[string]string{
		names.AnnotationPolicySuffices: "konghq.com/plugins", "konghq.com/plugins": "key",
	}}
	got := ProtectionOf(object, []string{"192.0.2.0/24"}).Refusal
	if got == nil || !strings.Contains(got.Message, "spec.loadBalancerSourceRanges") || strings.Contains(got.Message, "konghq") {
		t.Errorf("got %v", got)
	}
}
