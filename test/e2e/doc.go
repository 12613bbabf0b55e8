// Package e2e tests tailsyncer on a real control plane, with the build tag e2e.
package e2e
