# Further targets are in make/, one file for each topic.

.DEFAULT_GOAL := help

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST) | sort

# The suites and the release tools are modules of their own, so that importers of pkg/ do not inherit what they need.
MODULES := . ./test ./tools
PACKAGES := $(MODULES:%=%/...)

# With cgo on, Kustomize's import of package plugin makes the linker keep and export every symbol, which adds about
# 19 MB to the resident size of `syncer serve`. We load no plugins. A release is built without cgo, and needs no tag.
SYNCER_TAGS := kustomize_disable_go_plugin_support

# Go's cache of results misses a change to a file outside a test's module, such as the manual or the manifests.
.PHONY: test
test: ## Run the tests that need nothing but Go
	go test -count 1 $(PACKAGES)

.PHONY: lint
lint: ## Lint all code and tests
	golangci-lint run --allow-serial-runners $(PACKAGES)

.PHONY: tidy
tidy: ## Bring go.mod and go.sum of every module up to date
	set -e; for module in $(MODULES); do go -C $$module mod tidy; done

# A package belongs to the cluster suite if the e2e build tag adds tests to it.
list-tests = go list $(1) -f '{{.ImportPath}} {{.TestGoFiles}} {{.XTestGoFiles}}' $(PACKAGES)
E2E_PACKAGES ?= $(shell { $(call list-tests); $(call list-tests,-tags e2e); } | sort | uniq -u | cut -d ' ' -f 1 | uniq)
# How many control planes share the scenarios.
E2E_LANES ?= 3

.PHONY: e2e
e2e: ## Run the tests that need a real control plane and Metacontroller
	E2E_LANES=$(E2E_LANES) go test -tags e2e -count 1 -p 2 -timeout 40m -v $(E2E_FLAGS) $(E2E_PACKAGES)

.PHONY: e2e-short
e2e-short: ## The same with the core scenarios only
	$(MAKE) --no-print-directory e2e E2E_FLAGS=-short

.PHONY: cluster
cluster: ## Run a control plane with tailsyncer on loopback, until interrupted
	go run ./test/tools/cluster

include $(wildcard make/*.mk)
