package world

import (
	"fmt"
	"testing"
	"time"
)

const (
	// patience covers a rollout on a busy machine. Each proxy takes half a minute to leave.
	patience = 5 * time.Minute
	// pollInterval is long, because thirty tests poll at once.
	pollInterval = time.Second
)

// Must fails the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until check returns nil.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("waiting until %s: %v", what, err)
		}
		time.Sleep(pollInterval)
	}
}

// Consistently checks for long enough that the controllers would have acted.
func Consistently(t testing.TB, what string, check func() error) {
	t.Helper()
	for range 5 {
		if err := check(); err != nil {
			t.Fatalf("checking that %s: %v", what, err)
		}
		time.Sleep(pollInterval)
	}
}

// Equal returns an error if the values differ.
func Equal[T comparable](got, want T) error {
	if got != want {
		return fmt.Errorf("got %+v, want %+v", got, want)
	}
	return nil
}
