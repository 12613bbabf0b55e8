package scenario

import (
	"context"
	"errors"
	"fmt"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	table "github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/gatewaycrds"
)

var gatewayCommands = map[string]command{
	"gatewayclass": {"NAME --group= [BODY]", (*run).gatewayClass},
	"gateway":      {"NAME --host= [BODY]", (*run).gateway},
	"route":        {"NAME --gateway= --backend= --path= [BODY]", (*run).route},
}

const classFixture = `
kind: GatewayClass
spec:
  controllerName: %q
  parametersRef: {group: tailscale.com, kind: ProxyGroup, name: %q}`

func (r *run) gatewayClass(s *step) error {
	return r.fixture(s, classFixture, gatewayapi.Controller, s.option("group", "ingress"))
}

const gatewayFixture = `
kind: Gateway
metadata:
  annotations: {tailscale.com/hostname: %q}
spec:
  gatewayClassName: tailscale
  listeners: [{name: http, port: 80, protocol: HTTP, allowedRoutes: {namespaces: {from: All}}}]`

func (r *run) gateway(s *step) error {
	_, name := splitName(s.args[0])
	return r.fixture(s, gatewayFixture, s.option("host", name))
}

const routeFixture = `
kind: HTTPRoute
spec:
  parentRefs: [{namespace: default, name: %q}]
  rules:
    - matches: [{path: {value: %q}}]
      backendRefs: [{name: %q, port: 80}]`

func (r *run) route(s *step) error {
	return r.fixture(s, routeFixture, s.option("gateway", "edge"), s.option("path", "/"), s.option("backend", "web"))
}

// installGatewayAPI adds Gateway API's CRDs and our controllers for them. They stay for the later scenarios.
func (b *Real) installGatewayAPI(ctx context.Context) error {
	crds, err := gatewaycrds.Files()
	controllers, readErr := cluster.ReadManifests(cluster.RepoPath("compositecontrollers", table.GatewayFolder))
	if err := errors.Join(err, readErr); err != nil {
		return err
	}
	if err := b.stack.ApplyFiles(ctx, crds...); err != nil {
		return fmt.Errorf("installing Gateway API: %w", err)
	}
	return b.stack.Apply(ctx, b.stack.Syncer.Redirect(controllers))
}
