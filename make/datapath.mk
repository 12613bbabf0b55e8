# The router's memory is measured on a release build, since cgo adds to it.
BENCH_SYNCER = $(DIST)/linux/$(shell go env GOARCH)/syncer

.PHONY: bench-router
bench-router: traffic-programs ## Measure the router beside the stock handler and Caddy (needs root, and caddy on PATH)
	$(MAKE) --no-print-directory $(BENCH_SYNCER)
	go build -buildvcs=false -o bin/ ./test/bench/datapath
	bin/datapath -syncer $(abspath $(BENCH_SYNCER)) -tailscaled $(abspath bin/traffic/tailscaled) $(BENCH_FLAGS)
