name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+", "v[0-9]+.[0-9]+.[0-9]+-*"]

permissions: {}

jobs:
  checks:
    uses: ./.github/workflows/ci.yaml
    permissions:
      contents: read

  publish:
    needs: checks
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      packages: write # The image, the chart and their signatures.
      id-token: write # The certificates from Sigstore.
      attestations: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      # With no cache, nothing that another run wrote can get into the binaries.
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with: {go-version-file: go.mod, cache: false}
      - uses: sigstore/cosign-installer@6f9f17788090df1f26f669e9d70d6ae9567deba6 # v4.1.2
      - name: Log in to the registry
        env: {TOKEN: "${{ github.token }}"}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
      - name: Build, push and sign
        id: published
        run: |
          make release "VERSION=$GITHUB_REF_NAME" "REGISTRY=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" "REPOSITORY=$GITHUB_REPOSITORY"
          make sign
          cat dist/published.txt >>"$GITHUB_OUTPUT"
      - name: Record the provenance of the files
        uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with: {subject-checksums: dist/checksums.txt}
      - name: Record the provenance of the image
        uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-name: ${{ steps.published.outputs.image }}
          subject-digest: ${{ steps.published.outputs.image_digest }}
          push-to-registry: true
          create-storage-record: false
      - name: Record the provenance of the chart
        uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-name: ${{ steps.published.outputs.chart }}
          subject-digest: ${{ steps.published.outputs.chart_digest }}
          push-to-registry: true
          create-storage-record: false
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: release
          if-no-files-found: error
          overwrite: true
          path: |
            dist/tailsyncer*
            dist/*.yaml
            dist/checksums.txt*
            dist/notes.md

  # The one job that may write to the repository runs none of its code.
  announce:
    needs: publish
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: {name: release}
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          gh release create "$GITHUB_REF_NAME" --verify-tag --title "$GITHUB_REF_NAME" --notes-file notes.md "--prerelease=$PRERELEASE" \
            tailsyncer* ./*.yaml checksums.txt*
