# The stock proxies are built at the version of tailscale.com that go.mod names.
TAILSCALE_VERSION = $(shell go list -m -f '{{.Version}}' tailscale.com)

.PHONY: traffic-programs
traffic-programs:
	GOBIN=$(CURDIR)/bin/traffic go install $(foreach program,containerboot tailscaled k8s-proxy k8s-nameserver,tailscale.com/cmd/$(program)@$(TAILSCALE_VERSION))
	go build -buildvcs=false -o bin/traffic/echo-server ./test/internal/echo/server

.PHONY: e2e-traffic
e2e-traffic: traffic-programs ## Send real traffic through the stock proxies (needs root)
	go test -tags traffic -count 1 -parallel 32 -timeout 30m -v $(TRAFFIC_FLAGS) ./test/traffic
