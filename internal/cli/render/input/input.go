// Package input reads Kubernetes objects from files and repositories as people
// have them, and says what it had to pass over. Its messages say where a file is
// wrong and quote no value, because a file may hold Secrets.
package input

import (
	"errors"
	"fmt"
	"io"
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
}

// AsksForTailnet reports whether the object has an annotation, an API version or a class of ours.
func (o Object) AsksForTailnet() bool { return asks(asText(o.Object)) }

// Unread is a file or a document that may bear on the tailnet, and gave no objects to check.
type Unread struct {
	Source Source
	// What it is, such as "Helm template", and the Advice on how to check it.
	What, Advice string
	// MentionsTailscale is false for what only might.
	MentionsTailscale bool
	// Broken says that it is at fault: nothing else could read it either.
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
// A bad document in a file that was named is an error, which covers all of them.
// In a folder it is [Unread], so that the rest can be checked.
func Read(paths []string, stdin io.Reader) (Input, error) {
	files, err := list(paths)
	if err != nil {
		return Input{}, err
	}
	r := newReader(scopeOf(paths))
	// Kustomizations come first: they tell which other files are theirs.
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
	text, err := toText(content)
	if err == nil {
		err = r.readText(file{name: name}, text)
	}
	if err != nil {
		return Input{}, err
	}
	return r.finish()
}

// finish does what needs every file to have been read.
func (r *reader) finish() (Input, error) {
	if err := errors.Join(r.mistakes...); err != nil {
		return Input{}, err
	}
	for _, entry := range r.objects {
		r.layout.addDeployment(entry.Object, entry.path)
	}
	for _, entry := range r.objects {
		object := entry.Object
		object.Build = r.layout.buildOf(entry.path)
		if namespace := r.layout.deployments[object.Build].of(object.GetNamespace()); namespace != "" {
			object.SetNamespace(namespace)
		}
		r.read.Objects = append(r.read.Objects, object)
		r.noteForeignObject(object, entry.path)
	}
	for _, installer := range r.folderInstallers {
		installer.Namespace = r.layout.deployments[installer.Build].of(installer.Namespace)
		r.read.Installers = append(r.read.Installers, installer)
	}
	return r.read, nil
}
