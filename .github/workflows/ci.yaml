name: CI

on:
  push:
    branches: [main]
  pull_request:
  # For a tag, the release calls it.
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      METACONTROLLER_VERSION: v4.17.2
    steps:
      # The upgrade tests build the last release from the history.
      - uses: actions/checkout@v7
        with: {persist-credentials: false, fetch-depth: 0}
      - uses: actions/setup-go@v7
        with: {go-version-file: go.mod, cache-dependency-path: "**/go.sum"}
      - uses: mamba-org/setup-micromamba@v2
        with: {micromamba-binary-path: "${{ runner.temp }}/bin/micromamba", init-shell: none}
      - name: Take Metacontroller from its published image
        run: |
          container=$(docker create "metacontrollerio/metacontroller:$METACONTROLLER_VERSION")
          docker cp "$container:/usr/bin/metacontroller" "$RUNNER_TEMP/bin/"
          curl --fail --silent --show-error --location --output "$RUNNER_TEMP/bin/metacontroller-crds.yaml" \
            "https://github.com/metacontroller/metacontroller/raw/$METACONTROLLER_VERSION/manifests/production/metacontroller-crds-v1.yaml"
      - name: Install promtool, for the tests of the alerts
        run: sudo apt-get update -qq && sudo apt-get install -qq --no-install-recommends promtool
      # The traffic tests make network namespaces, which takes root.
      - name: Run the checks
        run: |
          sudo env "PATH=$RUNNER_TEMP/bin:$PATH" "GOCACHE=$(go env GOCACHE)" "GOMODCACHE=$(go env GOMODCACHE)" \
            GOFLAGS=-buildvcs=false .ci/run
      - name: Hand the Go caches back, so that they can be saved
        if: always()
        run: sudo chown -R "$USER" "$(go env GOCACHE)" "$(go env GOMODCACHE)"

  dist:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false, fetch-depth: 0}
      - uses: actions/setup-go@v7
        with: {go-version-file: go.mod, cache: false}
      - run: make dist image IMAGE=tailsyncer:daemonless
      - name: Start both images as the Deployment does
        run: |
          docker load --input dist/image.tar
          docker build --tag tailsyncer:dockerfile .
          for tag in daemonless dockerfile; do
            docker run --rm --read-only --cap-drop ALL "tailsyncer:$tag" version
          done
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: |
            dist/tailsyncer*
            dist/checksums.txt
