// Package input reads Kubernetes objects from files and repositories as people
// have them, and says what it had to pass over. Its messages say where a file is
// wrong and quote no value, because a file may hold Secrets.
package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Source is where something was read.
type Source struct {
	File string `json:"file"`
	// Document counts from 1, and leaves out documents that hold nothing.
	Document int `json:"document"`
	// Line is the document's first line that is neither blank nor a comment.
	Line int `json:"line"`
}

func (s Source) String() string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

// Input is all that was found.
type Input struct {
	Objects    []Object
	Unread     []Unread
	Installers []Installer
}

// Object is an object of any kind. It has an API version and a kind, and is
// otherwise unchecked. It is in the namespace that its folder is deployed to.
type Object struct {
	unstructured.Unstructured
	Source Source
	// Found says that its file was not named, but found in a folder.
	Found bool
	// Build is the folder of the chart or the outermost kustomization that it is part of, if any.
	Build string

	// path is the resolved path of its file, or of the kustomization that built it.
	path string
}

// AsksForTailnet reports whether the object has an annotation, an API version or a class of ours.
func (o Object) AsksForTailnet() bool { return asks(asText(o.Object)) }

// Unread is a file or a document that may bear on the tailnet, and gave no objects to check.
type Unread struct {
	Source Source
	// What names it, such as "Helm template". Advice says how to check it.
	What, Advice string
	// MentionsTailscale is false if it may bear on the tailnet without speaking of Tailscale.
	MentionsTailscale bool
	// Broken says that the input is at fault, since kubectl or Kustomize could not read it either.
	Broken bool
}

// Installer puts objects in the cluster that the input does not show, as a Helm release does.
type Installer struct {
	Source Source
	What   string
	// Namespace gets the objects. If it is empty, they go with those of the Build.
	Namespace, Build string
}

// Read reads files, folders with all below them, and stdin for "-". A file that
// is reached twice is read once. A folder with a kustomization gives what Kustomize builds of it.
//
// Bad documents in files that were named are listed in the error. A bad document
// in a folder is [Unread], so that the rest can be checked.
func Read(paths []string, stdin io.Reader) (Input, error) {
	files, err := list(paths)
	if err != nil {
		return Input{}, err
	}
	r := newReader(scopeOf(paths))
	// Kustomizations come first: a file that one of them lists is read only through its build.
	if err := r.overlays.find(files); err != nil {
		return Input{}, err
	}
	for _, file := range files {
		if err := r.readFile(file, stdin); err != nil {
			return Input{}, err
		}
	}
	read, err := r.finish()
	if err == nil && len(read.Objects)+len(read.Unread) == 0 {
		err = fmt.Errorf("there is no Kubernetes object in %s", strings.Join(paths, ", "))
	}
	return read, err
}

// Parse reads one file's content.
func Parse(name string, content []byte) (Input, error) {
	r := newReader(nil)
	if err := r.readFile(file{name: name}, bytes.NewReader(content)); err != nil {
		return Input{}, err
	}
	return r.finish()
}

const pipe = " | syncer render -f -`"

// reader sorts files and documents into objects, mistakes and what is left unread.
type reader struct {
	budget *budget
	// builds marks the folders of kustomizations and charts, by their resolved paths.
	builds   map[string]bool
	overlays *overlays

	objects []Object
	// folderInstallers get their namespaces once it is known how their folders are deployed.
	folderInstallers []Installer
	mistakes         []error
	read             Input
}

func newReader(input scope) *reader {
	limits := &budget{}
	return &reader{budget: limits, builds: map[string]bool{}, overlays: newOverlays(input, limits)}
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
		// A template that spells out only other kinds, and does not mention Tailscale, has no bearing.
		mentioned := mentions(withoutComments(text))
		if mentioned || hasOurKind(text) || !kindLine.MatchString(text) && f.hasExtension(manifestExtensions) {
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

const derivedAdvice = "pipe the manifests that are made from it into `syncer render -f -`"

func helmAdvice(chart string) string { return "check it with `helm template " + chart + pipe }

// readText returns an error only if no more input should be read.
func (r *reader) readText(f file, text string) error {
	if f.chart != "" && filepath.Base(f.name) == "Chart.yaml" {
		folder := filepath.Dir(f.path)
		r.builds[folder] = true
		r.folderInstallers = append(r.folderInstallers, Installer{Source: Source{f.name, 1, 1}, What: "Helm chart", Build: folder})
		return nil
	}
	for d := range split(f.name, text) {
		err := r.readDocument(f, d)
		if err == nil {
			continue
		}
		located := fmt.Errorf("%s: document %d, %w", f.name, d.Document, err)
		if errors.Is(err, errLimit) {
			return located
		}
		if f.found {
			r.skipBroken(d.Source, d.text, err)
		} else if r.mistakes = append(r.mistakes, located); len(r.mistakes) == maxMistakes {
			return errors.Join(append(r.mistakes, errors.New("and there may be more"))...)
		}
	}
	return nil
}

func (r *reader) readDocument(f file, d document) error {
	// A repository has much YAML and JSON that is not worth parsing. A decorator's answer may name no kind.
	if f.found && !strings.Contains(d.text, "kind") && !strings.Contains(d.text, "apiVersion") && !strings.Contains(d.text, `"attachments"`) {
		r.skipOther(f, d.Source, d.text)
		return nil
	}
	value, err := d.decode(r.budget)
	if err != nil || isHookFixture(value) {
		return err
	}
	objects, err := d.objects(value)
	if len(objects) == 0 && err == nil {
		r.skipOther(f, d.Source, d.text)
	}
	for _, object := range objects {
		if object.Found, object.path = f.found, f.path; !r.overlays.passesOver(f) {
			r.objects = append(r.objects, object)
		} else if object.AsksForTailnet() {
			r.skip(d.Source, object.GetKind()+" "+object.GetName(), "no kustomization lists its file; list it, or name the file with -f", true)
		}
	}
	return err
}

// isHookFixture recognizes a request to a hook, or a hook's answer. It holds objects, but nothing applies them.
func isHookFixture(value any) bool {
	fields, _ := value.(map[string]any)
	_, hasStatus := fields["status"]
	answers := fields["relatedResources"] != nil || hasStatus && (fields["children"] != nil || fields["attachments"] != nil)
	hooks, _, _ := unstructured.NestedFieldNoCopy(fields, "controller", "spec", "hooks")
	return answers && fields["kind"] == nil || hooks != nil && (fields["parent"] != nil || fields["object"] != nil)
}

// skipOther passes over a document that is no object. Helm values ask for the tailnet
// in a chart's own words, so in a file of values any mention of Tailscale counts.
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
		r.read.Unread = append(r.read.Unread, Unread{
			Source: source, What: "document", Advice: cause.Error(), MentionsTailscale: mentions(text), Broken: ours,
		})
	}
}

// finish does what needs every file to have been read.
func (r *reader) finish() (Input, error) {
	if err := errors.Join(r.mistakes...); err != nil {
		return Input{}, err
	}
	deployments := findDeployments(r.objects)
	for _, object := range r.objects {
		for _, folder := range foldersAbove(object.path) {
			if _, deployed := deployments[folder]; deployed || r.builds[folder] {
				object.Build = folder
				break
			}
		}
		if namespace := deployments[object.Build].of(object.GetNamespace()); namespace != "" {
			object.SetNamespace(namespace)
		}
		r.read.Objects = append(r.read.Objects, object)
		r.noteForeignObject(object)
	}
	for _, installer := range r.folderInstallers {
		installer.Namespace = deployments[installer.Build].of(installer.Namespace)
		r.read.Installers = append(r.read.Installers, installer)
	}
	return r.read, nil
}
