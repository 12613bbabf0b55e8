# These have the tests that make concurrent calls. The offline engine runs on one goroutine, so its suites would show nothing.
RACE_PACKAGES ?= ./test/concurrent ./internal/server/... ./internal/tailnet

.PHONY: race
race: ## Run the hooks, the server and the API client under the race detector; needs a C compiler
	CGO_ENABLED=1 go test -race -count 1 $(RACE_PACKAGES)
