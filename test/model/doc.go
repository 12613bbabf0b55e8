// Package model runs random histories against two offline clusters on one
// tailnet. Users change groups, Ingresses and Services while caches lag, hook
// calls repeat and overtake each other, processes restart, flags are mistyped, devices are
// deleted and the Tailscale API fails. Then the faults end, and both clusters must reach the state that their
// users asked for.
//
// The expected state is worked out from the users' objects alone, by rules that
// share no code with the hooks.
package model
