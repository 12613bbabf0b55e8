package manual

import (
	"slices"
	"strings"
)

// Tutorial is the page whose every block of commands the node suite runs, on an empty cluster.
const Tutorial = "README.md"

// TaskPages are the pages whose blocks the node suite runs after the tutorial, in this order, but for the [Exceptions].
// The page on faults comes first, since doctor must find none, and the one on policies last, since they refuse the others' names.
var TaskPages = []string{
	"docs/operating.md", "docs/render.md", "docs/ingress.md", "docs/services.md", "docs/proxies.md", "docs/gateway.md",
	"docs/devices.md", "docs/tailnets.md", "docs/install.md", "docs/security.md",
}

// Exception is a block of commands that does not run after the tutorial.
type Exception struct {
	// Phrase picks one block of the Page. An empty one picks them all.
	Page, Phrase string
	// Test is the file of the test that takes the block from the page, by that phrase.
	Test string
	// Quote is set if the Test has its own copy of the command, and is a piece of that copy.
	Quote string
	// ParsedOnly says why no test can run the block.
	ParsedOnly string
}

// Exceptions has a row for each block that needs a cluster of its own, or cannot run here.
var Exceptions = []Exception{
	{Page: "docs/operating.md", Phrase: "mkdir", Test: "test/e2e/backup_test.go"},
	{Page: "docs/operating.md", Phrase: "kubectl create", Test: "test/e2e/backup_test.go"},

	{Page: "docs/domains.md", Phrase: "allow-own-certificates", Test: "test/node/domains_test.go"},
	{Page: "docs/domains.md", Phrase: "kind: ProxyGroup", Test: "test/node/domains_test.go"},
	{Page: "docs/domains.md", Phrase: "kind: Ingress", Test: "test/node/domains_test.go"},
	{Page: "docs/domains.md", Phrase: "kubectl wait ingress", Test: "test/node/domains_test.go"},

	{Page: "docs/tailnets.md", Phrase: "headscale", Test: "test/headscale/server_test.go", Quote: `"oauth-clients", "create"`},

	{Page: "docs/install.md", Phrase: "get secret operator-oauth", Test: "test/install/install_test.go"},
	{Page: "docs/install.md", Phrase: "private-registry", ParsedOnly: "it needs a registry that holds the published images"},
	{Page: "docs/install.md", Phrase: "oci://", ParsedOnly: "it needs ghcr.io"},
	{Page: "docs/install.md", Phrase: "argocd-cm", ParsedOnly: "it needs Argo CD"},
	{Page: "docs/install.md", Phrase: "flux-system", ParsedOnly: "it needs Flux"},
	{Page: "docs/install.md", Phrase: "compositecontrollers/retired", Test: "test/install/steps_test.go"},
	{Page: "docs/install.md", Phrase: "helm rollback", Test: "test/node/upgrade_test.go"},
	{Page: "docs/install.md", Phrase: "delete shards", Test: "test/install/upgrade_test.go"},
	{Page: "docs/install.md", Phrase: "name: canary", Test: "test/node/operations_test.go"},
	{Page: "docs/install.md", Phrase: "syncer uninstall -n", Test: "test/install/install_test.go"},
	{Page: "docs/install.md", Phrase: "syncer uninstall --yes --client-id-file", Test: "test/e2e/backup_test.go"},
	{Page: "docs/install.md", Phrase: "helm uninstall", Test: "test/install/install_test.go"},
	{Page: "docs/install.md", Phrase: "delete -k manifests/syncer", Test: "test/install/install_test.go"},
	{Page: "docs/install.md", Phrase: "delete -f manifests/crds", Test: "test/install/install_test.go"},

	{Page: "docs/switching.md", Phrase: "takeover --dry-run", Test: "test/switching/takeover_test.go", Quote: `"takeover", "--dry-run"`},
	{Page: "docs/switching.md", Phrase: "scale deployment", ParsedOnly: "the stock operator runs as a process, which the test stops itself"},
	{Page: "docs/switching.md", Phrase: "syncer doctor", Test: "test/switching/takeover_test.go", Quote: `"syncer", "takeover"`},
	{Page: "docs/switching.md", Phrase: "deleteFromPrimitiveList", Test: "test/switching/takeover_test.go"},

	{Page: "docs/development.md", Phrase: "go test", ParsedOnly: "it starts the tests themselves"},
	{Page: "docs/development.md", Phrase: "git tag", ParsedOnly: "it publishes a release"},
	{Page: "docs/performance.md", ParsedOnly: "the benchmarks need the whole machine for a long time"},
}

// IsException reports whether a block of a page has a row in the [Exceptions].
func IsException(page string, block Block) bool {
	return slices.ContainsFunc(Exceptions, func(row Exception) bool { return row.Page == page && strings.Contains(block.Text, row.Phrase) })
}
