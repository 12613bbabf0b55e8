// Package traffic sends real traffic through the stock Tailscale proxies, run
// from the Pods that tailsyncer makes. Run it with `make e2e-traffic`;
// test/README.md says what is real and what is a stand-in.
package traffic
