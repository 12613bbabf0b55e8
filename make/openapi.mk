.PHONY: check-stand-in
check-stand-in: ## Hold the stand-in API against Tailscale's OpenAPI document, a JSON file at TAILSCALE_OPENAPI
	TAILSCALE_OPENAPI=$(abspath $(TAILSCALE_OPENAPI)) go test -tags openapi -count 1 -v -run Document ./internal/tailnet/contract
