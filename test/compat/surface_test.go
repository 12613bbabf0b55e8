package compat

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/released"
)

const annotatedFile = "testdata/annotated.yaml"

var (
	commandInHelp  = regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`)
	flagInHelp     = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)`)
	variableInHelp = regexp.MustCompile(`\[\$(\w+)\]`)
	hookInURL      = regexp.MustCompile(`url: https://[^/]+(\S+)`)
	annotationLine = regexp.MustCompile(`(?m)^    ((?:tailscale\.com|tailsyncer\.dev)/[\w-]+): .*\n`)
	unsetValue     = regexp.MustCompile(`(?m)^  # (\w+: (true|false))$`)
	keyInSource    = regexp.MustCompile(`"(tailsyncer\.dev/[a-z-]+)"`)
	reasonInSource = regexp.MustCompile(`(?:Reason\w*\s+= |define\()"([A-Z]\w+)"`)
)

// surface returns what users of a tree can depend on, as sorted lines.
func surface(t *testing.T, tree released.Tree) []string {
	lines := slices.Concat(flags(t, tree), routes(t, tree), annotations(t, tree), constants(t, tree), fields(t, tree), chartValues(t, tree))
	slices.Sort(lines)
	return slices.Compact(lines)
}

func flags(t *testing.T, tree released.Tree) (lines []string) {
	for _, command := range submatches(commandInHelp, syncer(t, tree, "", "--help")) {
		_, help, _ := strings.Cut(syncer(t, tree, "", command, "--help"), "\nFlags:")
		lines = slices.Concat(lines,
			prefixed("flag "+command, submatches(flagInHelp, help)),
			prefixed("variable "+command, submatches(variableInHelp, help)))
	}
	return lines
}

// routes returns the paths that the tree's controllers and probes use, if the binary has them.
func routes(t *testing.T, tree released.Tree) (lines []string) {
	hooks, metrics := cluster.FreeAddress(), cluster.FreeAddress()
	server := &cluster.Process{Name: "syncer", Dir: t.TempDir(), Path: tree.Syncer(),
		Args: []string{"serve", "--dev", "--listen", hooks, "--metrics-listen", metrics}}
	server.Ready = func(ctx context.Context) error { return answers(ctx, "GET", hooks, "/readyz") }
	defer server.Kill()
	cluster.Must(t, server.Start(t.Context()))

	controllers, err := cluster.ReadManifests(tree.Path("compositecontrollers"))
	cluster.Must(t, err)
	try := func(port, method, address string, paths ...string) {
		for _, path := range paths {
			if answers(t.Context(), method, address, path) == nil {
				lines = append(lines, fmt.Sprint("route ", port, " ", method, " ", path))
			}
		}
	}
	// A hook whose manifest has a revision in the URL must also answer without it.
	try("hooks", "POST", hooks, submatches(hookInURL, controllers+strings.ReplaceAll(controllers, kinds.Revision+"/", "/"))...)
	try("hooks", "GET", hooks, "/healthz", "/readyz")
	try("metrics", "GET", metrics, "/healthz", "/readyz", "/metrics")
	return lines
}

// answers takes a 400 for an answer, since the request has no body.
func answers(ctx context.Context, method, address, path string) error {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+address+path, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode > http.StatusBadRequest {
		return fmt.Errorf("%s: %s", path, response.Status)
	}
	return nil
}

// annotations returns those without which the sample would be served in another way.
func annotations(t *testing.T, tree released.Tree) (lines []string) {
	sample := read(t, annotatedFile)
	served, errors := render(t, tree, sample)
	if len(errors) > 0 {
		t.Errorf("%s is refused: %v", annotatedFile, errors)
	}
	for _, match := range annotationLine.FindAllStringSubmatch(sample, -1) {
		if line := "annotation " + match[1]; !slices.Contains(lines, line) {
			if without, _ := render(t, tree, strings.Replace(sample, match[0], "", 1)); without != served {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// render returns the specs of what serves a manifest, and the reasons of its errors.
func render(t *testing.T, tree released.Tree, manifest string) (served string, errors []string) {
	var result struct {
		Problems []struct{ Severity, Reason string }
		Objects  []struct {
			Kind string
			Spec json.RawMessage
		}
	}
	cluster.Must(t, json.Unmarshal([]byte(syncer(t, tree, manifest, "render", "--ungrouped=group", "-f", "-", "-o", "json")), &result))
	for _, object := range result.Objects {
		if slices.Contains([]string{"VIPService", "EgressRoute", "StatefulSet"}, object.Kind) {
			served += string(object.Spec)
		}
	}
	for _, problem := range result.Problems {
		if problem.Severity == "error" {
			errors = append(errors, problem.Reason)
		}
	}
	return served, errors
}

// constants returns our own labels and annotations, and the reasons, that the source spells.
func constants(t *testing.T, tree released.Tree) (lines []string) {
	cluster.Must(t, filepath.WalkDir(string(tree), func(path string, entry fs.DirEntry, err error) error {
		if path == tree.Path("bin") || path == tree.Path("test") || path != string(tree) && entry.IsDir() && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			source := read(t, path)
			lines = slices.Concat(lines, prefixed("key", submatches(keyInSource, source)), prefixed("reason", submatches(reasonInSource, source)))
		}
		return err
	}))
	return lines
}

func fields(t *testing.T, tree released.Tree) (lines []string) {
	files, _ := filepath.Glob(tree.Path("manifests/crds/*.yaml"))
	beside, _ := filepath.Glob(tree.Path("manifests/beside/crds/*.yaml"))
	for _, file := range slices.Concat(files, beside) {
		var crd apiextensionsv1.CustomResourceDefinition
		cluster.Must(t, yaml.Unmarshal([]byte(read(t, file)), &crd))
		for _, version := range crd.Spec.Versions {
			if version.Served {
				lines = append(lines, fmt.Sprint("resource ", crd.Name, " ", version.Name, " ", crd.Spec.Scope))
			}
			// The others are copies under another group.
			if slices.Contains(files, file) {
				lines = append(lines, schemaLines(crd.Spec.Names.Kind+"/"+version.Name, *version.Schema.OpenAPIV3Schema)...)
			}
		}
	}
	return lines
}

func schemaLines(path string, schema apiextensionsv1.JSONSchemaProps) []string {
	lines := []string{strings.TrimSpace("field " + path + " " + schema.Type)}
	for _, value := range schema.Enum {
		lines = append(lines, "choice "+path+" "+string(value.Raw))
	}
	for _, name := range schema.Required {
		lines = append(lines, "required "+path+"."+name)
	}
	for name, property := range schema.Properties {
		lines = append(lines, schemaLines(path+"."+name, property)...)
	}
	if schema.Items != nil {
		lines = append(lines, schemaLines(path+"[]", *schema.Items.Schema)...)
	}
	if values := schema.AdditionalProperties; values != nil && values.Schema != nil {
		lines = append(lines, schemaLines(path+".*", *values.Schema)...)
	}
	return lines
}

// chartValues returns the first two levels of the chart's values.
func chartValues(t *testing.T, tree released.Tree) (lines []string) {
	var values map[string]any
	text := unsetValue.ReplaceAllString(read(t, tree.Path("charts/tailsyncer/values.yaml")), "  $1")
	cluster.Must(t, yaml.Unmarshal([]byte(text), &values))
	for name, value := range values {
		lines = append(lines, "value "+name)
		section, _ := value.(map[string]any)
		for inner := range section {
			lines = append(lines, "value "+name+"."+inner)
		}
	}
	return lines
}

// syncer returns what a command prints. Render exits with 1 for a manifest that has errors.
func syncer(t *testing.T, tree released.Tree, input string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), tree.Syncer(), args...)
	command.Stdin, command.Env = strings.NewReader(input), []string{}
	output, err := command.Output()
	if len(output) == 0 {
		t.Fatalf("%s printed nothing: %v", command, err)
	}
	return string(output)
}

// submatches returns every group of every match that is not empty.
func submatches(pattern *regexp.Regexp, text string) (groups []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		groups = append(groups, slices.DeleteFunc(match[1:], func(group string) bool { return group == "" })...)
	}
	return groups
}

func prefixed(prefix string, words []string) (lines []string) {
	for _, word := range words {
		lines = append(lines, prefix+" "+word)
	}
	return lines
}
