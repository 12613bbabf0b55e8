// Package release tests that the module can be installed and used with no checkout.
package release
