package docs_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/manual"
)

// command is one call of a program. Each variable and substitution in its words has a made-up value.
type command struct {
	words []string
	// input is its here-document.
	input string
}

var (
	inRepository = regexp.MustCompile(`^(\./)?(charts|cmd|compositecontrollers|examples|internal|manifests|pkg|test)(/[\w./-]*)?$`)
	// inlineCommand finds a command in a sentence.
	inlineCommand = regexp.MustCompile("`((?:syncer|kubectl|helm|make|sudo) [^`\n]*)`")
	// plainPrograms have no flags that we or Kubernetes could change.
	plainPrograms = []string{"break", "date", "git", "grep", "mkdir", "read", "sleep"}
)

// paths returns the words that name something in the repository.
func (c command) paths() []string {
	return slices.DeleteFunc(slices.Clone(c.words), func(word string) bool { return !inRepository.MatchString(word) })
}

func commandsIn(script string) (commands []command, err error) {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	config := &expand.Config{
		Env:      expand.FuncEnviron(madeUp),
		CmdSubst: func(io.Writer, *syntax.CmdSubst) error { return nil },
	}
	for _, node := range statements(file) {
		call, ok := node.Cmd.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		var found command
		if found.words, err = expand.Fields(config, call.Args...); err != nil {
			return nil, err
		}
		for _, redirect := range node.Redirs {
			if redirect.Hdoc != nil {
				if found.input, err = expand.Document(config, redirect.Hdoc); err != nil {
					return nil, err
				}
			}
		}
		commands = append(commands, found)
	}
	return commands, nil
}

func statements(file *syntax.File) (all []*syntax.Stmt) {
	syntax.Walk(file, func(node syntax.Node) bool {
		if statement, ok := node.(*syntax.Stmt); ok {
			all = append(all, statement)
		}
		return true
	})
	return all
}

func checkScript(t *testing.T, script string) error {
	commands, err := commandsIn(script)
	for _, command := range commands {
		err = errors.Join(err, checkCommand(t, command))
	}
	return err
}

// checkCommand parses a command against its program's flags, and does not carry it out.
func checkCommand(t *testing.T, c command) error {
	for _, path := range c.paths() {
		if _, err := fs.Stat(repository, strings.Trim(strings.TrimPrefix(path, "./"), "/")); err != nil {
			return err
		}
	}
	switch program, arguments := c.words[0], c.words[1:]; program {
	case "sudo", "xargs":
		start := slices.IndexFunc(arguments, func(word string) bool { return !strings.HasPrefix(word, "-") })
		return checkCommand(t, command{words: arguments[start:]})
	case "syncer", "kubectl", "helm", "kustomize", "headscale":
		// These all parse the whole line before they look at --help.
		_, err := run(t, "", append(slices.Clone(c.words), "--help")...)
		return err
	case "make":
		return checkMake(t, arguments)
	case "go":
		return nil // Its packages were looked for above.
	default:
		if !slices.Contains(plainPrograms, program) {
			return fmt.Errorf("nothing checks the program %s", program)
		}
		return nil
	}
}

// checkMake looks for each target and variable in the makefiles. Even make -n would run some of their commands.
func checkMake(t *testing.T, arguments []string) error {
	files, err := fs.Glob(repository, "make/*.mk")
	cluster.Must(t, err)
	var text strings.Builder
	for _, file := range append(files, "Makefile") {
		text.WriteString("\n" + manual.Read(t, cluster.RepoPath(file)))
	}
	for _, argument := range arguments {
		want := "\n" + argument + ":"
		if name, _, isVariable := strings.Cut(argument, "="); isVariable {
			want = "$(" + name + ")"
		}
		if !strings.Contains(text.String(), want) {
			return fmt.Errorf("no makefile knows %s", argument)
		}
	}
	return nil
}

func TestEveryCommandInASentenceParses(t *testing.T) {
	var commands []string
	for _, page := range pages(t) {
		for _, match := range inlineCommand.FindAllStringSubmatch(prose(t, repository, page), -1) {
			commands = append(commands, match[1])
		}
	}
	slices.Sort(commands)
	for _, line := range slices.Compact(commands) {
		// A sentence may name a flag and leave out its value.
		if strings.HasSuffix(line, " -k") {
			line += " manifests"
		}
		t.Run(line, func(t *testing.T) {
			if err := checkScript(t, line); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAWrongCommandIsFound(t *testing.T) {
	for script, want := range map[string]string{
		"syncer render --strikt":                       "unknown flag",
		"syncer render -o xml":                         "want one of",
		"syncer rendre":                                "unknown command",
		"syncer render -f examples/none.yaml":          "no such file",
		"while sleep 1; do sudo make e2e-nodes; done":  "no makefile knows",
		"make push IMAGES=a":                           "no makefile knows",
		"date | xargs -r syncer doctor --check-ap":     "unknown flag",
		"mkdir $(curl example.com)":                    "nothing checks",
		"for step in a b; do syncer rotate $step done": "done",
	} {
		if err := checkScript(t, script); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
	}
}

// madeUp gives every variable a value, but for the one that would change how words are split.
func madeUp(name string) string {
	if name == "IFS" {
		return ""
	}
	return "value"
}
