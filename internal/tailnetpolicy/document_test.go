package tailnetpolicy_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tailscale/hujson"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnetpolicy"
)

func decode(t *testing.T, text string) (policy map[string]any) {
	t.Helper()
	standard, err := hujson.Standardize([]byte(text))
	if err == nil {
		err = json.Unmarshal(standard, &policy)
	}
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return policy
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(decode(t, want), decode(t, got)); diff != "" {
		t.Errorf("the policy differs (-want +got):\n%s\n%s", diff, got)
	}
}

// uncommented removes the slashes from the lines that are there to be filled in.
func uncommented(text string) string {
	return regexp.MustCompile(`(?m)^( *)// ([{"])`).ReplaceAllString(text, "$1$2")
}

// furtherParts returns the policies in the comments that follow the document.
func furtherParts(text string) (parts []string) {
	for _, match := range regexp.MustCompile(`(?ms)^/\* [^\n]*\n(.*?)^\*/`).FindAllStringSubmatch(text, -1) {
		parts = append(parts, match[1])
	}
	return parts
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func group(name string, spec tailscale.ProxyGroupSpec) *tailscale.ProxyGroup {
	return &tailscale.ProxyGroup{ObjectMeta: named(name), Spec: spec}
}

func bound(hostname, group string, offer v1alpha1.Offer) *v1alpha1.VIPService {
	holder := v1alpha1.Source{Kind: "Ingress", Namespace: "shop", Name: hostname}
	return &v1alpha1.VIPService{
		ObjectMeta: named(hostname), Spec: v1alpha1.VIPServiceSpec{Phase: v1alpha1.PhaseBound, Holder: holder, ProxyGroup: group, Offer: offer},
	}
}

func dedicated(name string, device v1alpha1.Device) *v1alpha1.DedicatedProxy {
	holder := v1alpha1.Source{Kind: "Service", Namespace: "shop", Name: name, UID: types.UID(name)}
	return &v1alpha1.DedicatedProxy{Spec: v1alpha1.DedicatedProxySpec{Holder: holder, Device: &device}}
}

func connector(spec tailscale.ConnectorSpec) *tailscale.Connector {
	return &tailscale.Connector{ObjectMeta: named("c"), Spec: spec}
}

func TestDocument(t *testing.T) {
	const owners = `"tagOwners": {"tag:k8s-operator": [], "tag:k8s": ["tag:k8s-operator"]`
	k8s, https := []string{"tag:k8s"}, &v1alpha1.Web{HTTPS: true}
	web := []*tailscale.ProxyGroup{group("web", tailscale.ProxyGroupSpec{Type: tailscale.TypeIngress})}
	retained := bound("old", "web", v1alpha1.Offer{Tags: []string{"tag:old"}, Web: https})
	retained.Spec.Phase = v1alpha1.PhaseRetained
	udpAndTCP := []v1alpha1.StreamPort{{Number: 53, Protocol: corev1.ProtocolTCP}, {Number: 53, Protocol: corev1.ProtocolUDP}}

	for name, test := range map[string]struct {
		cluster tailnetpolicy.Cluster
		// filledIn is the policy once the slashes are removed.
		filledIn string
	}{
		"nothing yet": {tailnetpolicy.Cluster{}, owners + "}"},
		"a group with no name": {
			tailnetpolicy.Cluster{
				Groups: []*tailscale.ProxyGroup{group("web", tailscale.ProxyGroupSpec{Type: tailscale.TypeIngress, Tags: []string{"tag:edge"}})},
				Names:  []*v1alpha1.VIPService{retained},
			},
			owners + `, "tag:edge": ["tag:k8s-operator"]}, "autoApprovers": {"services": {"tag:k8s": ["tag:edge"]}}`,
		},
		"names": {
			tailnetpolicy.Cluster{Groups: web, Names: []*v1alpha1.VIPService{
				bound("a", "web", v1alpha1.Offer{Tags: k8s, Web: &v1alpha1.Web{HTTPS: true, HTTP: v1alpha1.HTTPRedirect}}),
				bound("gateway", "web", v1alpha1.Offer{Tags: []string{"tag:k8s", "tag:wiki"}, Routed: &v1alpha1.Routed{
					Listeners: []v1alpha1.Listener{{Port: 80}, {Port: 8443, Hostname: "a.example.com"}, {Port: 8443}},
				}}),
				bound("dns", "web", v1alpha1.Offer{Tags: k8s, Stream: &v1alpha1.Stream{Ports: udpAndTCP}}),
				bound("forward", "web", v1alpha1.Offer{Tags: k8s, Stream: &v1alpha1.Stream{Ports: udpAndTCP, Forward: true}}),
			}},
			owners + `, "tag:wiki": ["tag:k8s-operator"]}, "autoApprovers": {"services": {"tag:k8s": ["tag:k8s"], "tag:wiki": ["tag:k8s"]}},
			"grants": [{"src": ["group:FILL-IN"], "dst": ["svc:a"], "ip": ["tcp:80", "tcp:443"]},
				{"src": ["group:FILL-IN"], "dst": ["svc:gateway"], "ip": ["tcp:80", "tcp:8443"]},
				{"src": ["group:FILL-IN"], "dst": ["svc:dns"], "ip": ["tcp:53", "udp:53"]},
				{"src": ["group:FILL-IN"], "dst": ["svc:forward"], "ip": ["tcp:53"]}]`,
		},
		"Funnel is for the tag that the fewest others have": {
			tailnetpolicy.Cluster{
				Dedicated: []*v1alpha1.DedicatedProxy{
					dedicated("public", v1alpha1.Device{Tags: []string{"tag:all", "tag:k8s"}, Web: https, Funnel: true}),
					dedicated("db", v1alpha1.Device{Tags: []string{"tag:all"}, ClusterIP: "10.96.0.9"}),
					dedicated("out", v1alpha1.Device{Tags: []string{"tag:all"}, TailnetIP: "100.64.0.9"}),
				},
				Ports: map[types.UID][]corev1.ServicePort{"db": {{Port: 5432}}},
			},
			owners + `, "tag:all": ["tag:k8s-operator"]}, "nodeAttrs": [{"target": ["tag:k8s"], "attr": ["funnel"]}],
			"grants": [{"src": ["group:FILL-IN"], "dst": ["tag:k8s"], "ip": ["tcp:443"]},
				{"src": ["group:FILL-IN"], "dst": ["tag:all"], "ip": ["tcp:5432"]},
				{"src": ["tag:all"], "dst": ["100.64.0.9"], "ip": ["tcp:FILL-IN"]}]`,
		},
		"routes and an exit node": {
			tailnetpolicy.Cluster{Connectors: []*tailscale.Connector{
				connector(tailscale.ConnectorSpec{ExitNode: true, SubnetRouter: &tailscale.SubnetRouter{AdvertiseRoutes: []string{"10.0.0.0/8"}}}),
			}},
			owners + `}, "autoApprovers": {"routes": {"10.0.0.0/8": ["tag:k8s"]}, "exitNode": ["tag:k8s"]},
			"grants": [{"src": ["group:FILL-IN"], "dst": ["10.0.0.0/8"], "ip": ["*"]},
				{"src": ["group:FILL-IN"], "dst": ["autogroup:internet"], "ip": ["*"]}]`,
		},
		"an app connector": {
			tailnetpolicy.Cluster{Connectors: []*tailscale.Connector{connector(tailscale.ConnectorSpec{AppConnector: &tailscale.AppConnector{}})}},
			owners + `}, "autoApprovers": {"routes": {"0.0.0.0/0": ["tag:k8s"], "::/0": ["tag:k8s"]}},
			"nodeAttrs": [{"target": ["*"],
				"app": {"tailscale.com/app-connectors": [{"name": "FILL-IN", "connectors": ["tag:k8s"], "domains": ["FILL-IN"]}]}}],
			"grants": [{"src": ["group:FILL-IN"], "dst": ["autogroup:internet"], "ip": ["*"]},
				{"src": ["group:FILL-IN"], "dst": ["tag:k8s"], "ip": ["tcp:53", "udp:53"]}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.cluster.DefaultTags = k8s
			text := tailnetpolicy.Document(test.cluster)
			expect(t, uncommented(text), "{"+test.filledIn+"}")

			asPrinted := decode(t, text)
			live, _ := json.Marshal(asPrinted)
			if grants, _ := asPrinted["grants"].([]any); len(grants) > 0 || regexp.MustCompile(`FILL-IN|/0"`).Match(live) {
				t.Errorf("as it is printed, it grants something:\n%s", text)
			}
		})
	}
}

func TestAFurtherTailnetHasItsOwnPart(t *testing.T) {
	text := tailnetpolicy.Document(tailnetpolicy.Cluster{
		DefaultTags: []string{"tag:k8s"},
		Groups: []*tailscale.ProxyGroup{
			group("there", tailscale.ProxyGroupSpec{Type: tailscale.TypeIngress, Tailnet: "partner", Tags: []string{"tag:edge"}}),
		},
		Names: []*v1alpha1.VIPService{bound("a", "there", v1alpha1.Offer{Tags: []string{"tag:app"}, Web: &v1alpha1.Web{HTTPS: true}})},
	})
	expect(t, text, `{"tagOwners": {"tag:k8s-operator": []}}`)
	expect(t, uncommented(furtherParts(text)[0]), `{
		"tagOwners": {"tag:k8s-operator": [], "tag:app": ["tag:k8s-operator"], "tag:edge": ["tag:k8s-operator"]},
		"autoApprovers": {"services": {"tag:app": ["tag:edge"]}},
		"grants": [{"src": ["group:FILL-IN"], "dst": ["svc:a"], "ip": ["tcp:443"]}]}`)
}

func TestUsersTextStaysText(t *testing.T) {
	for _, text := range []string{
		`"], "acls": ["`, "x\n{\"src\": [\"*\"]},", "x\r{}", "x\u2028{}", "*/ {} /*", "**//", `\`, "\xff", "*", "autogroup:member", "tag:a\"",
	} {
		cluster := tailnetpolicy.Cluster{}
		for _, tailnet := range []string{"", text} {
			cluster.Connectors = append(cluster.Connectors, &tailscale.Connector{ObjectMeta: named(text), Spec: tailscale.ConnectorSpec{
				Tailnet: tailnet, Tags: []string{text, "tag:z"}, SubnetRouter: &tailscale.SubnetRouter{AdvertiseRoutes: []string{text}},
			}})
		}
		cluster.Dedicated = append(cluster.Dedicated, dedicated(text, v1alpha1.Device{Tags: []string{text}, Web: &v1alpha1.Web{}, Funnel: true}))
		document := tailnetpolicy.Document(cluster)
		for _, part := range []string{document, furtherParts(document)[0]} {
			expect(t, part, `{"tagOwners": {"tag:k8s-operator": [], "tag:z": ["tag:k8s-operator"]}, "grants": []}`)
			grants := decode(t, uncommented(part))["grants"].([]any)
			if len(grants) != 1 || grants[0].(map[string]any)["dst"].([]any)[0] != strings.ToValidUTF8(text, "\ufffd") {
				t.Errorf("%q gave the grants %v", text, grants)
			}
		}
	}
}

func TestLines(t *testing.T) {
	both := []string{"tag:k8s", "tag:web"}
	udp := &v1alpha1.Egress{Ports: []v1alpha1.EgressPort{{Number: 1, Protocol: corev1.ProtocolUDP}}}
	for got, want := range map[string]string{
		tailnetpolicy.HowToOwn(both):        `: "tagOwners": {"tag:k8s": ["tag:k8s-operator"], "tag:web": ["tag:k8s-operator"]}`,
		tailnetpolicy.Hosts(both, both[:1]): `"autoApprovers": {"services": {"tag:web": ["tag:k8s"]}}`,
		tailnetpolicy.Hosts(both, nil):      `"autoApprovers": {"services": {"tag:web": ["tag:FILL-IN"]}}`,
		tailnetpolicy.Funnel(both):          `"nodeAttrs": [{"target": ["tag:web"], "attr": ["funnel"]}]`,
		tailnetpolicy.Egress(both, udp):     `"grants": [{"src": ["tag:web"], "dst": ["tag:FILL-IN"], "ip": ["udp:1"]}]`,
		tailnetpolicy.Routes([]string{"0.0.0.0/0", "::/0", "10.0.0.0/8"}, both): `"autoApprovers": {"routes": {"10.0.0.0/8": ["tag:web"]}, ` +
			`"exitNode": ["tag:web"]}`,
	} {
		if !strings.HasSuffix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
