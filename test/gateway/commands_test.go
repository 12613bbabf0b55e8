package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/fake"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/render"
	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/cli/uninstall"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
	"github.com/tailsyncer/tailsyncer/test/internal/gatewaycrds"
	"github.com/tailsyncer/tailsyncer/test/internal/skip"
)

func TestRender(t *testing.T) {
	paths, err := gatewaycrds.Files()
	if err != nil {
		skip.Test(t, err)
	}
	crds, err := input.Read(paths, nil)
	if err != nil {
		t.Fatal(err)
	}
	const rule = "- backendRefs:"
	for name, test := range map[string]struct {
		noCRDs, beside bool
		edits          []string
		want           []string
	}{
		"the example": {want: []string{"Gateway default/wiki", "https://wiki.example.ts.net/ ", "0 errors, 0 warnings"}},
		"v1beta1":     {edits: []string{"k8s.io/v1\n", "k8s.io/v1beta1\n"}, want: []string{"Gateway default/wiki", "0 errors, 0 warnings"}},
		"beside the stock operator": {
			beside: true, edits: []string{"tailscale.com/v1alpha1", "tailsyncer.dev/v1alpha1", "group: tailscale.com", "group: tailsyncer.dev"},
			want: []string{"https://wiki.example.ts.net/ ", "0 errors, 0 warnings"},
		},
		"no CRDs": {noCRDs: true, want: []string{"https://wiki.example.ts.net/ ", "own validation was not applied"}},
		"a CEL rule": {
			edits: []string{rule, "- matches: [{path: {value: /a/../b}}]\n      backendRefs:"},
			want:  []string{"error: HTTPRoute default/wiki: RefusedByAPIServer", "must not contain '/../'"},
		},
		"a misspelt field": {edits: []string{"parentRefs", "parentRef"}, want: []string{"RefusedByAPIServer", "unknown field"}},
		"no such port":     {edits: []string{"{name: wiki, port: 80}", "{name: wiki, port: 81}"}, want: []string{"BackendNotFound", "an error"}},
		"no such Gateway":  {edits: []string{"- name: wiki", "- name: other"}, want: []string{"its Gateway default/other is not in the input"}},
		"no such group":    {edits: []string{"name: gateways}", "name: other}"}, want: []string{"GatewayClass tailsyncer: InvalidParameters"}},
		"a wrong shape": {
			noCRDs: true, edits: []string{"port: 443", "port: https"}, want: []string{"error: Gateway default/wiki", "port has the wrong type"},
		},
		"another controller": {
			edits: []string{"tailsyncer.dev/gateway", "example.com/gateway", "port: 443", "port: 0"},
			want:  []string{"0 services", "pass its GatewayClass too", "Problems in the rest: none"},
		},
		"own certificate": {
			edits: []string{"protocol: HTTPS}", "protocol: HTTPS, hostname: wiki.example.com, tls: {certificateRefs: [{name: wiki}]}}"},
			want:  []string{"https://wiki.example.com/ ", "1 service"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			given, err := input.Parse("f", []byte(strings.NewReplacer(test.edits...).Replace(example(t))))
			if !test.noCRDs {
				given.Objects = append(given.Objects, crds.Objects...)
			}
			options := render.Options{Settings: settings.Default(), Namespace: "default"}
			options.Settings.AllowOwnCertificates = true
			if test.beside {
				options.Settings.APIGroup = settings.OwnAPIGroup
			}
			result, renderErr := render.Render(t.Context(), given, options)
			var text strings.Builder
			if err = errors.Join(err, renderErr); err != nil || result.Write(&text, "text") != nil {
				t.Fatal(err)
			}
			if expectText(t, text.String(), test.want...); name == "own certificate" && result.Err() != nil {
				t.Errorf("a Secret that cert-manager has yet to make is an error:\n%s", &text)
			}
		})
	}
}

func TestStatus(t *testing.T) {
	c := newCluster(t)
	explain := func(query status.Query) string {
		trees, err := status.Explain(t.Context(), c.Client(), query, c.Clock().Now())
		c.must(err)
		return fmt.Sprint(trees)
	}
	all := explain(status.Query{})
	expectText(t, all, "✓ Gateway default/wiki", "✓ Tailscale Service svc:wiki", "✓ ProxyGroup gateways", "✓ GatewayClass tailsyncer",
		"✓ HTTPRoute default/wiki")
	if strings.Contains(all, "Start here") {
		t.Errorf("something is wrong in:\n%s", all)
	}

	c.apply(strings.Replace(example(t), "{name: wiki, port: 80}", "{name: gone, port: 80}", 1))
	query, err := status.ParseQuery("httproutes.gateway.networking.k8s.io/wiki")
	c.must(err)
	query.Namespace = "default"
	expectText(t, explain(query), "BackendNotFound: there is no Service default/gone", "kubectl edit -n default httproute/wiki")

	c.Stop()
	c.apply(strings.Replace(example(t), "port: 443", "port: 8443", 1))
	expectText(t, explain(query), "NotAnswered")
	expectText(t, explain(status.Query{Kind: "Gateway", Namespace: "default", Name: "wiki"}), "it has changed since its claim was made")
}

// withController shows our controller for Gateways, which the offline cluster does not store.
type withController struct{ dynamic.Interface }

func (w withController) Resource(resource schema.GroupVersionResource) dynamic.NamespaceableResourceInterface {
	if resource != kube.DecoratorControllers {
		return w.Interface.Resource(resource)
	}
	controller := &unstructured.Unstructured{}
	controller.SetGroupVersionKind(resource.GroupVersion().WithKind(kinds.DecoratorController.Name))
	controller.SetName(kinds.Gateway.Controllers[0].Name())
	return fake.NewSimpleDynamicClient(runtime.NewScheme(), controller).Resource(resource)
}

// Doctor warns of each name that the forecast no longer serves.
func TestTheForecastOfAnUpgradeStillServesAGateway(t *testing.T) {
	c := newCluster(t)
	live := kube.NewReader(t.Context(), withController{c.Client()})
	upgraded, err := render.Forecast(live, render.Options{Settings: settings.Default()}, c.Clock().Now())
	c.must(err)
	name, err := kube.Get[v1alpha1.VIPService](t.Context(), upgraded, v1alpha1.VIPServices, "", "wiki")
	if err != nil || name == nil || name.Spec.Phase != v1alpha1.PhaseBound || len(name.Spec.Offer.Routed.Listeners[0].Rules) != 1 {
		t.Errorf("got %+v, %v", name, err)
	}
}

func TestUninstallLeavesNothingOfOurs(t *testing.T) {
	c := newCluster(t)
	c.Stop()
	local, err := hooks.New(hooks.Options{Settings: hooks.DefaultSettings(), API: engine.API(c.Tailnet()), Now: c.Clock().Now})
	c.must(err)
	rounds := 0
	run := uninstall.Uninstall{Client: c.Client(), Settings: settings.Default(), Hooks: local, Out: io.Discard}
	run.Pause = func(ctx context.Context) error {
		if rounds++; rounds > 20 {
			return errors.New("time is up")
		}
		return c.Advance(ctx, 3*time.Second)
	}
	c.must(run.Run(t.Context()))

	if services := c.Tailnet().Services(); len(services) > 0 {
		t.Errorf("the tailnet still has %v", services)
	}
	for kind, name := range map[*kinds.Kind]string{kinds.Gateway: "wiki", kinds.HTTPRoute: "wiki", kinds.GatewayClass: "tailsyncer"} {
		object := c.Server().Get(c.key(kind, name))
		written := fmt.Sprint(object.Labels, object.Annotations, object.Finalizers, object.Field("status"))
		if strings.Contains(written, "tailsyncer") || object.Field("status", "addresses") != nil {
			t.Errorf("%s still has %s", kind.Name, written)
		}
	}
	for _, kind := range kinds.WithRole(kinds.Record, kinds.Message) {
		if left := c.Server().Find(c.key(kind, "").Resource.Any()); len(left) > 0 {
			t.Errorf("%d %s are left", len(left), kind.Plural)
		}
	}
}
