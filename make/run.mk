RUN_ADDRESS ?= 127.0.0.1:8080

define RUN_GREETING

The hooks run with an in-memory tailnet. In another terminal, from this folder:

  # Make a Tailscale Service, and see it.
  curl -s http://$(RUN_ADDRESS)/v1/vipservice/sync -d @examples/hooks/minimal/vipservice-sync.json
  curl -s http://$(RUN_ADDRESS)/api/v2/tailnet/-/vip-services

  # Release it, and see it gone.
  curl -s http://$(RUN_ADDRESS)/v1/vipservice/finalize -d @examples/hooks/drain/6-vipservice-finalize.json
  curl -s http://$(RUN_ADDRESS)/api/v2/tailnet/-/vip-services

examples/hooks/README.md has more, and how to write your own. Ctrl-C stops the server.

endef

.PHONY: run
run: export GREETING = $(RUN_GREETING)
run: ## Start the hooks in dev mode, with no cluster and no Tailscale account
	go build -tags $(SYNCER_TAGS) -o bin/syncer ./cmd/syncer
	@printf '%s\n' "$$GREETING"
	bin/syncer serve --dev --listen $(RUN_ADDRESS)

.PHONY: answers
answers: ## Write examples/hooks/answers again, from what the hooks answer now
	go test ./pkg/hooks -run Golden -update

# A count, not a time. When -fuzztime's deadline passes, Go 1.26 may see it before the
# workers' context does, and then fails with "context deadline exceeded" and no input.
FUZZ_RUNS ?= 100000

.PHONY: fuzz
fuzz: ## Run every fuzz target on FUZZ_RUNS inputs
	@grep -r --include '*_test.go' -o '^func Fuzz[A-Za-z]*' cmd internal pkg | while IFS=': ' read -r file _ target; do \
		echo "$$target"; go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZ_RUNS)x || exit; \
	done
