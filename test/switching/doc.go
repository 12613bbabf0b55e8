// Package switching tests taking over from the real stock operator, going back
// to it, and running beside it. Its tests need the e2e build tag, root, kubectl,
// and the operator that `make stock-operator` builds.
package switching
