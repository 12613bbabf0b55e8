// Package release tests that the module can be installed and used with no checkout.
package release

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const module = "github.com/tailsyncer/tailsyncer"

// goMod is a go.mod file, as `go mod edit -json` prints it.
type goMod struct {
	Require          []struct{ Path, Version string }
	Replace, Exclude []json.RawMessage
}

func readGoMod(t *testing.T, folder string) (file goMod) {
	t.Helper()
	if err := json.Unmarshal([]byte(run(t, filepath.Join("../..", folder), nil, "go", "mod", "edit", "-json")), &file); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestTheRootModuleStandsAlone(t *testing.T) {
	if root := readGoMod(t, "."); len(root.Replace)+len(root.Exclude) > 0 {
		t.Error("go.mod replaces or excludes a module, so `go install` refuses it")
	}
	// In the workspace, an import also resolves if only another module requires it. Outside, this command then fails.
	run(t, "../..", []string{"GOWORK=off"}, "go", "list", "-deps", "-test", "./...")
}

func TestImportersDoNotInheritOurTools(t *testing.T) {
	for _, required := range readGoMod(t, ".").Require {
		for _, heavy := range []string{module, "letsencrypt", "cyclonedx", "go-containerregistry", "miekg/dns", "gvisor"} {
			if strings.Contains(required.Path, heavy) {
				t.Errorf("go.mod requires %s, which belongs in test/go.mod or tools/go.mod", required.Path)
			}
		}
	}
}

// The workspace takes the highest version that any module names. If they differed, the tests would not run the code of a release.
func TestTheModulesAgreeOnVersions(t *testing.T) {
	versions := map[string]string{}
	for _, folder := range []string{".", "test", "tools"} {
		for _, required := range readGoMod(t, folder).Require {
			if other, ok := versions[required.Path]; ok && other != required.Version {
				t.Errorf("%s/go.mod has %s %s, and another module has %s", folder, required.Path, required.Version, other)
			}
			versions[required.Path] = required.Version
		}
	}
}

func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), env...), &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", program, strings.Join(args, " "), err, output, &stderr)
	}
	return string(output)
}
