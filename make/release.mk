VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
IMAGE ?= tailsyncer:$(VERSION)
IMAGE_PLATFORMS ?= linux/amd64 linux/arm64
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

.PHONY: dist
dist: $(foreach platform,$(PLATFORMS),$(call release-binary,$(platform))) ## Build binaries, images and SBOMs for PLATFORMS, the chart and checksums, in dist/
	rm -f $(DIST)/tailsyncer[-_]*
	set -e; for platform in $(PLATFORMS); do \
		folder=$(DIST)/$$platform stem=$(DIST)/tailsyncer_$(VERSION)_$$(echo $$platform | tr / _); \
		cp LICENSE $$folder; \
		tar -czf $$stem.tar.gz -C $$folder syncer LICENSE; \
		go run ./tools/sbom $(VERSION) $$folder/syncer >$$stem.cdx.json; \
		case $$platform in linux/*) go run ./tools/image -tag $(IMAGE) -output $$stem.image.tar $$platform=$$folder/syncer; esac; \
	done
	helm package charts/tailsyncer --version $(CHART_VERSION) --app-version $(VERSION) --destination $(DIST)
	cd $(DIST) && $$(command -v sha256sum || echo shasum -a 256) tailsyncer[-_]* >checksums.txt

.PHONY: image
image: $(call release-binary,$(IMAGE_PLATFORM)) ## Write IMAGE to dist/image.tar, without a daemon
	go run ./tools/image -tag $(IMAGE) -output $(DIST)/image.tar $(call image-arguments,$(IMAGE_PLATFORM))

.PHONY: push
push: $(foreach platform,$(IMAGE_PLATFORMS),$(call release-binary,$(platform))) ## Build IMAGE for IMAGE_PLATFORMS and push it, without a daemon
	go run ./tools/image -tag $(IMAGE) -push $(call image-arguments,$(IMAGE_PLATFORMS))
