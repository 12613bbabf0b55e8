// Package suite is Gateway API's conformance suite, unmodified. The package in the folder above gives it a cluster and its flags.
package suite

import (
	"testing"

	"sigs.k8s.io/gateway-api/conformance"
)

func TestConformance(t *testing.T) { conformance.RunConformance(t) }
