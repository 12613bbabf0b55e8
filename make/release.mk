VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# Where a release goes, such as ghcr.io/OWNER. It is not taken from the environment, where it often means something else.
REGISTRY :=
IMAGE ?= $(REGISTRY:%=%/)tailsyncer:$(VERSION)
IMAGE_PLATFORMS ?= $(filter linux/%,$(PLATFORMS))
# The platform of the archive that `make image` writes.
IMAGE_PLATFORM ?= linux/$(shell go env GOARCH)

DIST ?= dist

release-binary = $(DIST)/$(1)/syncer
image-arguments = $(foreach platform,$(1),$(platform)=$(call release-binary,$(platform)))

# Always run: Go knows better than make what is out of date. Without the workspace, it links what `go install` would.
$(DIST)/%/syncer: FORCE
	GOWORK=off CGO_ENABLED=0 GOOS=$(*D) GOARCH=$(*F) go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o $@ ./cmd/syncer

.PHONY: FORCE
FORCE:

# Helm wants a semantic version, which a commit that follows no tag lacks.
CHART_VERSION = $(or $(shell echo $(VERSION) | sed -nE 's/^v?([0-9]+\.[0-9]+\.[0-9]+.*)/\1/p'),0.0.0+$(VERSION))

CHART_ARCHIVE = $(DIST)/tailsyncer-$(CHART_VERSION).tgz
checksums = cd $(DIST) && $$(command -v sha256sum || echo shasum -a 256) tailsyncer[-_]* $(1) >checksums.txt

.PHONY: dist
dist: $(foreach platform,$(PLATFORMS),$(call release-binary,$(platform))) ## Build binaries, images and SBOMs for PLATFORMS, the chart and checksums, in dist/
	rm -rf $(addprefix $(DIST)/,tailsyncer[-_]* chart install.yaml metacontroller-crds.yaml checksums.txt* notes.md published.txt)
	set -e; for platform in $(PLATFORMS); do \
		folder=$(DIST)/$$platform stem=$(DIST)/tailsyncer_$(VERSION)_$$(echo $$platform | tr / _); \
		cp LICENSE $$folder; \
		tar -czf $$stem.tar.gz -C $$folder syncer LICENSE; \
		go run ./tools/sbom $(VERSION) $$folder/syncer >$$stem.cdx.json; \
		case $$platform in linux/*) go run ./tools/image -tag $(IMAGE) -output $$stem.image.tar $$platform=$$folder/syncer; esac; \
	done
	cp -R charts/tailsyncer $(DIST)/chart
ifneq ($(REGISTRY),)
	@# The tag stays the chart's appVersion. A digest here would outlive `helm upgrade --reuse-values`, and win over a user's tag.
	sed -e '/^# No image is published/d' -e 's|tailsyncer.invalid/|$(REGISTRY)/|' charts/tailsyncer/values.yaml >$(DIST)/chart/values.yaml
endif
	helm package $(DIST)/chart --version $(CHART_VERSION) --app-version $(VERSION) --destination $(DIST)
	$(call checksums)

.PHONY: image
image: $(call release-binary,$(IMAGE_PLATFORM)) ## Write IMAGE to dist/image.tar, without a daemon
	go run ./tools/image -tag $(IMAGE) -output $(DIST)/image.tar $(call image-arguments,$(IMAGE_PLATFORM))

.PHONY: push
push: $(foreach platform,$(IMAGE_PLATFORMS),$(call release-binary,$(platform))) ## Build IMAGE for IMAGE_PLATFORMS and push it, without a daemon
	go run ./tools/image -tag $(IMAGE) -push $(call image-arguments,$(IMAGE_PLATFORMS))

# The repository on GitHub that the release notes point to.
REPOSITORY := tailsyncer/tailsyncer
HELM_PUSH_FLAGS ?=
COSIGN_FLAGS ?=

# All is built before anything is pushed. published.txt names what was pushed, for `make sign` and for the workflow.
.PHONY: release
release: ## Build VERSION, push its image and chart to REGISTRY, and write its install manifest and notes to dist/
	@echo '$(VERSION)' | grep -Eqx 'v(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}(-[0-9A-Za-z.-]+)?' && test '$(origin VERSION)' != file || \
		{ echo 'set VERSION to a version such as v1.2.3 or v1.2.3-rc.1' >&2; exit 1; }
	@echo '$(REGISTRY)' | grep -Eqx '[a-z0-9.-]+[.:][a-z0-9]+(/[a-z0-9._-]+)*' || \
		{ echo 'set REGISTRY to a host and a path in lower case, such as ghcr.io/example' >&2; exit 1; }
	$(MAKE) --no-print-directory dist IMAGE=$(REGISTRY)/tailsyncer:$(VERSION)
	set -e; image=$$(go run ./tools/image -tag $(REGISTRY)/tailsyncer:$(VERSION) -push $(call image-arguments,$(IMAGE_PLATFORMS))); \
		printf 'image=%s\nimage_digest=%s\n' $(REGISTRY)/tailsyncer "$${image#*@}" >$(DIST)/published.txt
	cp manifests/kept/namespace.yaml $(DIST)/install.yaml
	. $(abspath $(DIST))/published.txt && helm template tailsyncer $(CHART_ARCHIVE) --namespace tailsyncer --include-crds \
		--set metacontroller.install=true,image.digest=$$image_digest >>$(DIST)/install.yaml
	@# kubectl looks up every kind in a file before it applies any of it, so it needs these first.
	cp charts/tailsyncer/files/metacontroller-crds.yaml $(DIST)
	$(call checksums,install.yaml metacontroller-crds.yaml)
	set -e; pushed=$$(helm push $(CHART_ARCHIVE) oci://$(REGISTRY)/charts $(HELM_PUSH_FLAGS) 2>&1) || { echo "$$pushed" >&2; exit 1; }; \
		digest=$$(echo "$$pushed" | grep -Eo 'sha256:[0-9a-f]{64}'); \
		printf 'chart=%s\nchart_digest=%s\n' $(REGISTRY)/charts/tailsyncer "$$digest" >>$(DIST)/published.txt
	sed -e 's|$$REGISTRY|$(REGISTRY)|g' -e 's|$$REPOSITORY|$(REPOSITORY)|g' -e 's|$$VERSION|$(VERSION)|g' \
		-e 's|$$CHART_VERSION|$(CHART_VERSION)|g' make/release-notes.md >$(DIST)/notes.md

# With no --key in COSIGN_FLAGS, cosign asks Sigstore for a certificate, and the signature goes into its public log.
.PHONY: sign
sign: ## Sign the image, the chart and the checksums of `make release`, with cosign
	. $(abspath $(DIST))/published.txt && cosign sign --yes $(COSIGN_FLAGS) "$$image@$$image_digest" "$$chart@$$chart_digest"
	cosign sign-blob --yes $(COSIGN_FLAGS) --bundle $(DIST)/checksums.txt.sigstore.json $(DIST)/checksums.txt

.PHONY: lint-workflows
lint-workflows: ## Check the GitHub workflows, and their shell commands if shellcheck is on PATH
	actionlint
