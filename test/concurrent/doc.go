// Package concurrent calls the production server, hooks and API client from many goroutines at once, as Metacontroller's
// workers do. `make race` runs it under the race detector.
package concurrent
