// Package headscale sends real traffic through the stock proxies with Headscale for a control
// server, and holds it to the API's contract. Run it with `make e2e-headscale`.
package headscale
