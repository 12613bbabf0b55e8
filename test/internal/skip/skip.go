// Package skip is the one way for a suite to say that this machine lacks something, so
// that every skip can be listed, or made a failure.
package skip

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

const (
	// strictVariable, if set, makes every skip a failure.
	strictVariable = "TAILSYNCER_NO_SKIP"
	// listVariable names a file that gets a line for each skip.
	listVariable = "TAILSYNCER_SKIP_LIST"
)

// Test ends a test that cannot run here.
func Test(t testing.TB, why error) {
	t.Helper()
	if err := record(why); err != nil {
		t.Fatal(err)
	}
	t.Skip("skipping: ", why)
}

// Suite is for a TestMain whose tests cannot run here. It returns the exit status.
func Suite(why error) int {
	if err := record(why); err != nil {
		fmt.Println(err)
		return 1
	}
	fmt.Println("SKIP:", why)
	return 0
}

func record(why error) error {
	if os.Getenv(strictVariable) != "" {
		return fmt.Errorf("%s is set, and %w", strictVariable, why)
	}
	name := os.Getenv(listVariable)
	if name == "" {
		return nil
	}
	list, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer list.Close()
	_, err = fmt.Fprintf(list, "%s: %q\n", filepath.Base(os.Args[0]), why)
	return err
}
