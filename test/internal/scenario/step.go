package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// command is one kind of step.
type command struct {
	// usage lists the arguments in capitals, the optional ones in brackets and
	// the last with dots if it repeats. Options are spelled --name=, or --name
	// for a switch. BODY or PATTERN stands for what follows the colon.
	usage string
	run   func(*run, *step) error
}

func lookUp(name string) (command, bool) {
	for _, table := range []map[string]command{objectCommands, fixtureCommands, expectCommands, restCommands, tailnetCommands,
		worldCommands, backupCommands, denyCommands, gatewayCommands, healthCommands} {
		if command, found := table[name]; found {
			return command, true
		}
	}
	return command{}, false
}

// step is one use of a command.
type step struct {
	command
	line       int
	text, name string

	args    []string
	options map[string]string
	body    *yaml.Node
}

func (s *step) asserts() bool {
	return strings.HasPrefix(s.name, "expect") || strings.HasPrefix(s.name, "stays")
}

func (s *step) option(name, byDefault string) string { return cmp.Or(s.options[name], byDefault) }

// newStep finds the command with the longest name that words begin with.
func newStep(words []string, body *yaml.Node) (*step, error) {
	for length := min(len(words), 3); length > 0; length-- {
		name := strings.Join(words[:length], " ")
		command, found := lookUp(name)
		if !found {
			continue
		}
		s := &step{command: command, name: name, body: body, options: map[string]string{}}
		if err := s.readArguments(words[length:]); err != nil {
			return nil, fmt.Errorf("%w; usage: %s %s", err, name, command.usage)
		}
		return s, nil
	}
	return nil, fmt.Errorf("unknown command %q", strings.Join(words, " "))
}

func (s *step) readArguments(words []string) error {
	usage := strings.Fields(s.usage)
	for _, word := range words {
		name, value, hasValue := strings.Cut(word, "=")
		switch {
		case !strings.HasPrefix(word, "--") || slices.Contains(usage, "[FLAG...]"):
			s.args = append(s.args, word)
		case hasValue && slices.Contains(usage, name+"="):
			s.options[name[2:]] = value
		case !hasValue && slices.Contains(usage, name):
			s.options[name[2:]] = "true"
		default:
			return fmt.Errorf("unknown option %s", word)
		}
	}
	return s.checkShape(usage)
}

func (s *step) checkShape(usage []string) error {
	var least, most int
	var takesBody bool
	for _, word := range usage {
		optional := strings.HasPrefix(word, "[")
		switch bare := strings.Trim(word, "[]"); {
		case strings.HasPrefix(word, "--"):
		case bare == "BODY" || bare == "PATTERN":
			takesBody = true
			if s.body == nil && !optional {
				return errors.New("a body is needed")
			}
		default:
			if most++; !optional {
				least++
			}
			if strings.HasSuffix(bare, "...") {
				most = len(s.args)
			}
		}
	}
	if len(s.args) < least || len(s.args) > most {
		return errors.New("wrong number of arguments")
	}
	if s.body != nil && (!takesBody || s.body.Tag == "!!null" && s.body.Value == "") {
		return errors.New("unexpected colon")
	}
	return nil
}

// expanded returns the step with variables replaced in its command line.
func (s *step) expanded(values variables) (*step, error) {
	out := *s
	out.args, out.options = slices.Clone(s.args), maps.Clone(s.options)
	var errs []error
	expand := func(word string) string {
		text, err := values.expand(word)
		errs = append(errs, err)
		return text
	}
	for i, arg := range s.args {
		out.args[i] = expand(arg)
	}
	for name, value := range s.options {
		out.options[name] = expand(value)
	}
	return &out, errors.Join(errs...)
}

// splitWords splits at spaces that are outside single or double quotes, and drops the quotes.
func splitWords(line string) (words []string, err error) {
	var quote rune
	inWord := false
	for _, character := range line {
		if quote == 0 && character == ' ' {
			inWord = false
			continue
		}
		if !inWord {
			words, inWord = append(words, ""), true
		}
		switch {
		case character == quote:
			quote = 0
		case quote == 0 && (character == '"' || character == '\''):
			quote = character
		default:
			words[len(words)-1] += string(character)
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	}
	return words, nil
}
