.PHONY: stock-operator
stock-operator: bin/k8s-operator ## Build the stock operator, for the benchmark and the switching tests
	@# The switching tests have no network, and read the chart of the newer release from the module cache.
	go test ./test/compat -run TestSchemasAcceptAndKeep -count 1

# Built from its own module, so that it has the dependencies that it ships with.
bin/k8s-operator:
	GOBIN=$(CURDIR)/bin go install tailscale.com/cmd/k8s-operator@$$(go list -m -f '{{.Version}}' tailscale.com)

# The syncer is built here because the benchmark has no network to fetch modules over.
.PHONY: bench
bench: bin/k8s-operator ## Measure tailsyncer beside the stock operator; BENCH_FLAGS=-h lists the options
	go build -buildvcs=false -tags $(SYNCER_TAGS) -o bin/ ./cmd/syncer ./test/bench
	bin/bench $(BENCH_FLAGS)
	bin/bench $(BENCH_FLAGS) -report
