package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const pipe = " | syncer render -f -`"

// reader sorts files and documents into objects, mistakes and what is left unread.
type reader struct {
	budget   *budget
	layout   *layout
	overlays *overlays

	objects []locatedObject
	// folderInstallers get their namespaces once the layout is known.
	folderInstallers []Installer
	mistakes         []error
	read             Input
}

type locatedObject struct {
	Object
	path string
}

func newReader(input scope) *reader {
	limits := &budget{}
	return &reader{budget: limits, layout: newLayout(), overlays: newOverlays(input, limits)}
}

func (r *reader) skip(source Source, what, advice string, mentioned bool) {
	r.read.Unread = append(r.read.Unread, Unread{Source: source, What: what, Advice: advice, MentionsTailscale: mentioned})
}

func (r *reader) readFile(f file, stdin io.Reader) error {
	start := Source{File: f.name, Document: 1, Line: 1}
	if k := r.overlays.of(f); k != nil {
		return r.readKustomization(k)
	}
	if r.overlays.used[f.path] && !f.isValues() {
		return nil
	}
	text, err := f.text(stdin)
	switch {
	case r.overlays.used[f.path]:
		r.skipOther(f, start, text)
	case f.hidden:
		if asks(text) {
			r.skip(start, "hidden file", "name it, or its hidden folder, with -f", true)
		}
	case err != nil && f.found:
		r.skip(start, "unreadable file", err.Error(), false)
	case err != nil:
		r.mistakes = append(r.mistakes, err)
	case f.found && f.isChartTemplate() && isTemplate(text):
		// One that spells out only other kinds, and speaks of none of ours, has no bearing.
		if mentioned := mentions(withoutComments(text)); mentioned || hasOurKind(text) || !kindLine.MatchString(text) && f.hasExtension(manifestExtensions) {
			r.skip(start, "Helm template", helmAdvice(f.chart), mentioned)
		}
	case f.found && f.hasExtension(sourceExtensions):
		if asks(text) {
			r.skip(start, "template", derivedAdvice, true)
		}
	default:
		return r.readText(f, text)
	}
	return nil
}

func (f file) isChartTemplate() bool {
	return f.chart != "" && strings.HasPrefix(f.name, filepath.Join(f.chart, "templates")+string(filepath.Separator))
}

func (f file) isValues() bool {
	return strings.Contains(strings.ToLower(filepath.Base(f.name)), "values")
}

const derivedAdvice = "pipe the manifests that are made from it into `syncer render -f -`"

func helmAdvice(chart string) string { return "check it with `helm template " + chart + pipe }

// readText returns an error only if no more input should be read.
func (r *reader) readText(f file, text string) error {
	if f.chart != "" && filepath.Base(f.name) == "Chart.yaml" {
		folder := filepath.Dir(f.path)
		r.layout.builds[folder] = true
		r.folderInstallers = append(r.folderInstallers, Installer{Source: Source{f.name, 1, 1}, What: "Helm chart", Build: folder})
		return nil
	}
	number := 0
	for document := range split(text) {
		number++
		source := Source{File: f.name, Document: number, Line: document.line}
		err := r.readDocument(f, source, document)
		if err == nil {
			continue
		}
		located := fmt.Errorf("%s: document %d, %w", f.name, number, err)
		if errors.Is(err, errLimit) {
			return located
		}
		if f.found {
			r.skipBroken(source, document.text, err)
		} else if r.mistakes = append(r.mistakes, located); len(r.mistakes) == maxMistakes {
			return errors.Join(append(r.mistakes, errors.New("and there may be more"))...)
		}
	}
	return nil
}

func (r *reader) readDocument(f file, source Source, d document) error {
	// A repository has much YAML and JSON that is not worth parsing.
	if f.found && !strings.Contains(d.text, "kind") && !strings.Contains(d.text, "apiVersion") {
		r.skipOther(f, source, d.text)
		return nil
	}
	value, err := d.decode(r.budget)
	if err != nil {
		return err
	}
	if isHookRequest(value) {
		return nil
	}
	objects, err := flatten(value)
	if err != nil {
		return fmt.Errorf("line %d: %w", d.line, err)
	}
	if len(objects) == 0 {
		r.skipOther(f, source, d.text)
	}
	for _, fields := range objects {
		object := Object{Unstructured: unstructured.Unstructured{Object: fields}, Source: source, Found: f.found}
		if !r.overlays.passesOver(f) {
			r.objects = append(r.objects, locatedObject{object, f.path})
		} else if object.AsksForTailnet() {
			r.skip(source, object.GetKind()+" "+object.GetName(), "no kustomization lists its file; list it, or name the file with -f", true)
		}
	}
	return nil
}

// isHookRequest recognizes a fixture for the hooks. It holds objects, but nothing applies them.
func isHookRequest(value any) bool {
	fields, _ := value.(map[string]any)
	hooks, _, _ := unstructured.NestedFieldNoCopy(fields, "controller", "spec", "hooks")
	return hooks != nil && (fields["parent"] != nil || fields["object"] != nil)
}

// skipOther passes over a document that is no object. Values speak of Tailscale
// in a chart's own words, so there any mention counts.
func (r *reader) skipOther(f file, source Source, text string) {
	if !mentions(text) {
		return
	}
	text = withoutComments(text)
	switch {
	case f.isValues() && mentions(text):
		r.skip(source, "Helm values", helmAdvice(cmp.Or(f.chart, "CHART")+" -f "+f.name), true)
	case asks(text) || !f.found && mentions(text):
		r.skip(source, "not a Kubernetes object", derivedAdvice, true)
	}
}

// skipBroken passes over a document in a folder that can't be read. It is at
// fault only if it looks like a manifest of ours, and like no template.
func (r *reader) skipBroken(source Source, text string, cause error) {
	text = withoutComments(text)
	switch ours := hasOurKind(text) || asks(text); {
	case isTemplate(text) && (ours || mentions(text)):
		r.skip(source, "template", derivedAdvice, mentions(text))
	case ours || mentions(text):
		r.read.Unread = append(r.read.Unread, Unread{Source: source, What: "document", Advice: cause.Error(), MentionsTailscale: mentions(text), Broken: ours})
	}
}
