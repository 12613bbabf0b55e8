// Package scenario runs the files in test/scenarios, whose README describes
// their format. The same files run on the offline engine and on a real control
// plane: each is a [Backend].
package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Place is where a scenario can run.
type Place string

// The places.
const (
	Offline      Place = "offline"
	ControlPlane Place = "real"
)

// Scenario is one file.
type Scenario struct {
	// Name is the file's path below test/scenarios, without its extension.
	Name string
	// Flags are for `syncer serve`.
	Flags []string
	// Core says that the short suite runs it too.
	Core bool
	// GatewayAPI says that it needs Gateway API's CRDs, and our controllers for them.
	GatewayAPI bool

	places []Place
	steps  []*step
}

// RunsOn reports whether the scenario is meant for a place.
func (s *Scenario) RunsOn(place Place) bool { return slices.Contains(s.places, place) }

// WaitsFor reports whether a step waits for a timer, so that a back end on the
// real clock has to shorten it.
func (s *Scenario) WaitsFor(timer Timer) bool {
	return slices.ContainsFunc(s.steps, func(step *step) bool {
		return step.name == "wait" && step.args[0] == string(timer)
	})
}

// Load reads every scenario in and below dir.
func Load(dir string) ([]*Scenario, error) {
	var scenarios []*Scenario
	var errs []error
	err := filepath.WalkDir(dir, func(file string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".yaml" {
			return err
		}
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(dir, strings.TrimSuffix(file, ".yaml")) // The walk starts at dir.
		if scenario, err := Parse(filepath.ToSlash(name), text); err != nil {
			errs = append(errs, err)
		} else {
			scenarios = append(scenarios, scenario)
		}
		return nil
	})
	return scenarios, errors.Join(append(errs, err)...)
}

// Parse reads one scenario, and rejects any step that it does not know.
func Parse(name string, text []byte) (*Scenario, error) {
	var items []yaml.Node
	if err := yaml.Unmarshal(text, &items); err != nil {
		return nil, fmt.Errorf("%s.yaml: %w", name, err)
	}
	scenario := &Scenario{Name: name, places: []Place{Offline, ControlPlane}}
	for _, item := range items {
		if err := scenario.add(&item); err != nil {
			return nil, fmt.Errorf("%s.yaml:%d: %w", name, item.Line, err)
		}
	}
	if !slices.ContainsFunc(scenario.steps, (*step).asserts) {
		return nil, fmt.Errorf("%s.yaml expects nothing", name)
	}
	return scenario, nil
}

func (s *Scenario) add(item *yaml.Node) error {
	line, body := item, (*yaml.Node)(nil)
	if item.Kind == yaml.MappingNode && len(item.Content) == 2 {
		line, body = item.Content[0], item.Content[1]
	}
	words, err := splitWords(line.Value)
	if err != nil {
		return err
	}
	if line.Kind != yaml.ScalarNode || len(words) == 0 {
		return errors.New("a step is a command, or a command, a colon and a body indented by four spaces")
	}
	if len(s.steps) == 0 && body == nil && s.readHeader(words) {
		return nil
	}
	step, err := newStep(words, body)
	if err != nil {
		return err
	}
	step.line, step.text = item.Line, line.Value
	s.steps = append(s.steps, step)
	return nil
}

func (s *Scenario) readHeader(words []string) bool {
	switch line := strings.Join(words, " "); {
	case words[0] == "flags":
		s.Flags = append(s.Flags, words[1:]...)
	case line == "core":
		s.Core = true
	case line == "gateway-api":
		s.GatewayAPI = true
	case line == "only offline":
		s.places = []Place{Offline}
	case line == "only real":
		s.places = []Place{ControlPlane}
	default:
		return false
	}
	return true
}
