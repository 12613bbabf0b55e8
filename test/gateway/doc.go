// Package gateway tests the commands and the cost of Gateway API on the offline engine. It is in this module because
// it takes Gateway API's own CRDs from the module cache.
package gateway
