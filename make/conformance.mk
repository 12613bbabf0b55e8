# The upstream suite needs newer Kubernetes libraries than ours, so its module is outside the workspace.
CONFORMANCE_MODULE := test/conformance/suite
in-conformance-module = cd $(CONFORMANCE_MODULE) && GOWORK=off

.PHONY: conformance-programs
conformance-programs: traffic-programs
	$(in-conformance-module) go test -c -o $(CURDIR)/bin/conformance/suite .
	$(in-conformance-module) go build -o $(CURDIR)/bin/conformance/ tool

.PHONY: conformance
conformance: conformance-programs ## Run Gateway API's conformance suite through the stock proxies (needs root)
	go test -tags traffic -count 1 -timeout 30m -v ./test/conformance $(CONFORMANCE_FLAGS)

.PHONY: lint-conformance tidy-conformance
lint: lint-conformance
lint-conformance:
	$(in-conformance-module) golangci-lint run --allow-serial-runners ./...

tidy: tidy-conformance
tidy-conformance:
	$(in-conformance-module) go mod tidy
