// Package conformance runs Gateway API's conformance suite against the hooks, the router and the stock proxies.
// The suite needs newer Kubernetes libraries than ours, so it is a program of its own, built from the module in suite/.
package conformance
