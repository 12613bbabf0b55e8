CONTROLLER_GEN ?= go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.19.0

# ProxyClass goes without descriptions: those of the Pod fields that it embeds
# would be nine tenths of the file, which client-side apply keeps in an annotation.
.PHONY: generate
generate: ## Write the CRDs, the manifests and the list of reasons
	rm -rf manifests/crds manifests/beside/crds
	mkdir -p manifests/beside/crds
	$(CONTROLLER_GEN) crd:maxDescLen=0 paths=./internal/api/tailscale output:dir=manifests/beside/crds
	$(CONTROLLER_GEN) crd paths=./internal/api/... output:dir=manifests/crds
	cp manifests/beside/crds/tailscale.com_proxyclasses.yaml manifests/crds
	rm manifests/beside/crds/*
	for resource in proxygroups proxyclasses; do \
		sed -e 's/^  name: \(.*\)\.tailscale\.com$$/  name: \1.tailsyncer.dev/' \
			-e 's/^  group: tailscale\.com$$/  group: tailsyncer.dev/' \
			-e 's/^    - pg$$/    - tspg/' \
			manifests/crds/tailscale.com_$$resource.yaml >manifests/beside/crds/tailsyncer.dev_$$resource.yaml; \
	done
	go test ./internal/api/reasons -run Manual -update
	$(MAKE) manifests

# Each test writes its own part of the one page, so they take turns.
.PHONY: reference
reference: ## Write the generated tables of docs/reference.md, and the chart's list of flags
	go test -p 1 ./internal/api/reasons ./internal/router ./pkg/hooks/internal/ignored ./test/install -run TheManualLists -update
	go test ./cmd/syncer -run 'Chart|Manual' -update-flags
