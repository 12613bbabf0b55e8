version: "2"

run:
  build-tags: [e2e, traffic, bench, node, headscale, openapi]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - funlen
    - gocognit
    - gocritic
    - godox
    - intrange
    - lll
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    funlen: {lines: 70, statements: 45}
    gocognit: {min-complexity: 25}
    lll: {line-length: 140, tab-width: 1}
    nolintlint: {require-explanation: true, require-specific: true}
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      # Tables make tests long without making them hard to read.
      - path: _test\.go
        linters: [funlen, gocognit]
      # A marker cannot be wrapped.
      - source: '// \+kubebuilder:'
        linters: [lll]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/tailsyncer/tailsyncer]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
