//go:build traffic && linux

package conformance

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

var (
	only       = flag.String("tests", "", "run only these of the suite's tests, such as HTTPRouteWeight,GRPCRouteWeight")
	suiteFlags = flag.String("suite-flags", "", "further flags for the suite, such as -debug")
)

const (
	project = "https://github.com/tailsyncer/tailsyncer"
	// shownLines is how much of a failed test's output is printed. The log has all of it.
	shownLines = 25
)

const gatewayClass = `
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: %[1]s, annotations: {tailsyncer.dev/router: "true"}}
spec: {type: ingress, replicas: 2}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: %[1]s}
spec:
  controllerName: tailsyncer.dev/gateway
  parametersRef: {group: tailscale.com, kind: ProxyGroup, name: %[1]s}
`

func TestConformance(t *testing.T) {
	const name = "conformance"
	class := site.World.Apply(t, gatewayClass, name)
	joinTailnet(t)
	// The suite runs the tests of the features that the class claims, and reads them only once.
	class.AwaitStatus(t, "supportedFeatures")

	report := filepath.Join(site.Logs, "report.yaml")
	arguments := []string{
		"-gateway-class=" + name, "-conformance-profiles=GATEWAY-HTTP,GATEWAY-GRPC",
		"-cleanup-base-resources=false", "-test.parallel=16",
	}
	if *only != "" {
		arguments = append(arguments, "-test.run=TestConformance/^("+strings.NewReplacer(",", "|", " ", "").Replace(*only)+")$")
	} else {
		arguments = append(arguments, "-report-output="+report,
			"-organization=tailsyncer", "-project=tailsyncer", "-version=main", "-url="+project, "-contact="+project+"/issues")
	}
	results := runSuite(t, slices.Concat(arguments, strings.Fields(*suiteFlags)))
	site.World.CheckNoRestarts(t, name)

	if *only == "" {
		checkReport(t, report)
		return
	}
	for test := range strings.SplitSeq(*only, ",") {
		if result := results[strings.TrimSpace(test)]; result == "" || result == "skip" {
			t.Errorf("%s did not run: the suite has no such test, or the GatewayClass does not claim its features", test)
		}
	}
}

// event is a line of `go tool test2json`.
type event struct{ Action, Test, Output string }

// runSuite prints the result of each test as it comes, and returns them by name.
func runSuite(t *testing.T, arguments []string) (results map[string]string) {
	log, err := os.Create(filepath.Join(site.Logs, "suite.log"))
	world.Must(t, err)
	defer log.Close()
	arguments = append([]string{"tool", "test2json", suiteProgram, "-test.v=test2json"}, arguments...)
	suite := exec.CommandContext(t.Context(), "go", arguments...)
	suite.Env, suite.Stderr = append(os.Environ(), "KUBECONFIG="+site.Stack.Kubeconfig), log
	stream, err := suite.StdoutPipe()
	world.Must(t, err)
	world.Must(t, suite.Start())

	results = map[string]string{}
	output := map[string][]string{}
	for events := json.NewDecoder(stream); ; {
		var next event
		if err = events.Decode(&next); err != nil {
			break
		}
		fmt.Fprint(log, next.Output)
		// The test is empty for the suite's setup.
		_, path, _ := strings.Cut(next.Test, "/")
		test, subtest, _ := strings.Cut(path, "/")
		switch {
		case next.Action == "output":
			output[test] = append(output[test], next.Output)
		case test != "" && subtest == "" && slices.Contains([]string{"pass", "fail", "skip"}, next.Action):
			results[test] = next.Action
			printResult(test, next.Action, output[test])
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal("reading the suite's output: ", err)
	}
	if err := suite.Wait(); err != nil {
		t.Errorf("the suite failed (%v), and %s has its output. It ended:\n%s", err, log.Name(), tail(output[""]))
	}
	return results
}

func printResult(test, result string, output []string) {
	switch result {
	case "pass":
		fmt.Printf("passed       %s\n", test)
	case "fail":
		fmt.Printf("FAILED       %s\n%s", test, tail(output))
	default:
		if slices.ContainsFunc(output, func(line string) bool { return strings.Contains(line, "suite does not support") }) {
			fmt.Printf("not claimed  %s\n", test)
		} else {
			fmt.Printf("SKIPPED      %s\n%s", test, tail(output))
		}
	}
}

func tail(lines []string) string { return strings.Join(lines[max(0, len(lines)-shownLines):], "") }
