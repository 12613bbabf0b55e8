// Package compat tests that all that the last release accepted is still accepted.
//
// testdata/released.txt lists it, a line for each thing. With the e2e build tag,
// a test builds the release and shows that the list is complete.
package compat
