// Package node installs tailsyncer on a real kubelet and containerd, as the
// manual says to, and sends traffic through it. Run it with `make e2e-node`;
// test/README.md says what is real and what is a stand-in.
//
// Each top-level test gets an empty node of its own.
package node
