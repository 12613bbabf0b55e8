HISTORIES ?= 1000
SEED ?= 1

.PHONY: model
model: ## Run HISTORIES random histories with faults, from SEED
	go test ./test/model -count 1 -timeout 0 -v -rapid.checks $(HISTORIES) -rapid.seed $(SEED)
