NODE_PROGRAMS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tailsyncer/node
# The releases that the suite upgrades from.
NODE_RELEASES := 4258c46 1491c3e

.PHONY: node-programs
node-programs: ## Install the programs of a real node in NODE_PROGRAMS, from Debian and conda-forge
	test/node/install-programs $(NODE_PROGRAMS)

# All is built beforehand, because a node has no network to fetch modules over.
.PHONY: node-images
node-images: traffic-programs
	$(MAKE) --no-print-directory image IMAGE=tailsyncer:checkout VERSION=checkout
	go build -buildvcs=false -o bin/node/confined-runc ./test/internal/node/runc
	go build -buildvcs=false -o /dev/null ./tools/sbom

bin/node/release-%/dist/image.tar:
	mkdir -p bin/node/release-$*
	git archive $* | tar -x -C bin/node/release-$*
	GOWORK=off $(MAKE) --no-print-directory -C bin/node/release-$* image IMAGE=tailsyncer:release VERSION=release

node-test = PATH=$(NODE_PROGRAMS)/bin:$$PATH:/usr/sbin:/sbin go test -tags node -count 1 -timeout 60m -v ./test/node

.PHONY: e2e-node
e2e-node: node-images $(NODE_RELEASES:%=bin/node/release-%/dist/image.tar) ## Install on a real kubelet and containerd, and send traffic (needs root)
	$(node-test) -parallel 32 $(NODE_FLAGS)

.PHONY: bench-node
bench-node: node-images bin/k8s-operator ## Time a change from apply to traffic on a real node, beside the stock operator
	$(node-test) -run '^$$' -bench 'TimeTo(Traffic|Route)' -benchtime 1x $(NODE_FLAGS)
