package uninstall_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

func TestItDeletesDedicatedProxiesAndUnmarksTheirObjects(t *testing.T) {
	config := settings.Default()
	config.Ungrouped = settings.UngroupedDedicated
	running, err := engine.New(engine.Options{Settings: config})
	c := cluster{t, running}
	c.must(err)
	c.apply(`{apiVersion: v1, kind: Service, metadata: {name: db, namespace: default}, spec: {type: LoadBalancer, loadBalancerClass: tailscale, ports: [{port: 5432}]}}`)
	c.must(c.Advance(t.Context(), time.Minute))
	c.Stop()
	if devices := c.Tailnet().Devices(); len(devices) != 1 {
		t.Fatalf("the devices are %v", devices)
	}

	c.must(c.uninstaller(io.Discard).Run(t.Context()))
	c.must(c.Settle(t.Context()))
	services := c.Server().Find(apiserver.Services.Any())
	if devices := c.Tailnet().Devices(); len(devices) > 0 || len(services) != 1 {
		t.Fatalf("there are still the devices %v and %d Services", devices, len(services))
	}
	if text := string(services[0].JSON()); strings.Contains(text, "tailsyncer") || strings.Contains(text, "ts.net") {
		t.Errorf("something of ours is left on %s", text)
	}
}
