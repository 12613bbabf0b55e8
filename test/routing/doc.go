// Package routing holds the way that Ingresses are routed against the Kubernetes
// specification. It feeds the hooks' serve config to the stock proxy's own HTTP
// handler, in a network namespace with no way out.
package routing
