VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
IMAGE ?= tailsyncer:$(VERSION)
IMAGE_PLATFORMS ?= linux/amd64 linux/arm64
# The platform of the archive that `make image` writes.
IMAGE_PLATFORM ?= linux/$(shell go env GOARCH)

release-binary = dist/$(1)/syncer
image-arguments = $(foreach platform,$(1),$(platform)=$(call release-binary,$(platform)))

# Always run: Go knows better than make what is out of date.
dist/%/syncer: FORCE
	CGO_ENABLED=0 GOOS=$(*D) GOARCH=$(*F) go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o $@ ./cmd/syncer

.PHONY: FORCE
FORCE:

.PHONY: dist
dist: $(foreach platform,$(PLATFORMS),$(call release-binary,$(platform))) ## Build release archives for PLATFORMS, and the chart, in dist/
	rm -f dist/*.tar.gz dist/*.tgz
	for platform in $(PLATFORMS); do \
		cp LICENSE dist/$$platform && \
		tar -czf dist/tailsyncer_$(VERSION)_$$(echo $$platform | tr / _).tar.gz -C dist/$$platform syncer LICENSE || exit; \
	done
	helm package charts/tailsyncer --app-version $(VERSION) --destination dist
	cd dist && $$(command -v sha256sum || echo shasum -a 256) *.tar.gz *.tgz >checksums.txt

.PHONY: image
image: $(call release-binary,$(IMAGE_PLATFORM)) ## Write IMAGE to dist/image.tar, without a daemon
	go run ./tools/image -tag $(IMAGE) -output dist/image.tar $(call image-arguments,$(IMAGE_PLATFORM))

.PHONY: push
push: $(foreach platform,$(IMAGE_PLATFORMS),$(call release-binary,$(platform))) ## Build IMAGE for IMAGE_PLATFORMS and push it, without a daemon
	go run ./tools/image -tag $(IMAGE) -push $(call image-arguments,$(IMAGE_PLATFORMS))
