package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// environmentKey is the flag annotation that names a flag's variable.
const environmentKey = "environment"

// stockVariables are the names that the stock operator has for some flags.
// Any other flag --some-name is TAILSYNCER_SOME_NAME.
var stockVariables = map[string]string{
	"client-id":             "CLIENT_ID",
	"client-id-file":        "CLIENT_ID_FILE",
	"client-secret-file":    "CLIENT_SECRET_FILE",
	"default-load-balancer": "OPERATOR_DEFAULT_LOAD_BALANCER",
	"default-proxy-class":   "PROXY_DEFAULT_CLASS",
	"firewall-mode":         "PROXY_FIREWALL_MODE",
	"ingress-class":         "OPERATOR_INGRESS_CLASS_NAME",
	"k8s-proxy-image":       "K8S_PROXY_IMAGE",
	"log-level":             "OPERATOR_LOGGING",
	"login-server":          "OPERATOR_LOGIN_SERVER",
	"operator-namespace":    "OPERATOR_NAMESPACE",
	"proxy-image":           "PROXY_IMAGE",
	"proxy-tags":            "PROXY_TAGS",
	"share-acme-account":    "OPERATOR_SHARED_ACME_ACCOUNT_KEY",
}

// syntax turns what a user typed into a clean value, and back.
type syntax[T any] struct {
	name   string
	parse  func(string) (T, error)
	format func(T) string
}

// bind makes a setting a flag and an environment variable. Its present value
// is the default.
func bind[T any](flags *pflag.FlagSet, target *T, name string, syntax syntax[T], usage string) {
	variable := cmp.Or(stockVariables[name], "TAILSYNCER_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_")))
	flag := flags.VarPF(&flagValue[T]{target, syntax}, name, "", usage+" [$"+variable+"]")
	flag.Annotations = map[string][]string{environmentKey: {variable}}
	if _, isSwitch := any(target).(*bool); isSwitch {
		flag.NoOptDefVal = "true"
	}
}

type flagValue[T any] struct {
	target *T
	syntax syntax[T]
}

func (v *flagValue[T]) Type() string { return v.syntax.name }

func (v *flagValue[T]) String() string {
	if v.syntax.format == nil {
		return fmt.Sprint(*v.target)
	}
	return v.syntax.format(*v.target)
}

func (v *flagValue[T]) Set(text string) error {
	value, err := v.syntax.parse(strings.TrimSpace(text))
	if err == nil {
		*v.target = value
	}
	return err
}

// applyEnvironment fills in the flags that the command line left out. An empty
// variable counts as unset, as it does for the stock operator.
func applyEnvironment(flags *pflag.FlagSet) error {
	var problems []error
	flags.VisitAll(func(flag *pflag.Flag) {
		for _, variable := range flag.Annotations[environmentKey] {
			text := strings.TrimSpace(os.Getenv(variable))
			if flag.Changed || text == "" {
				continue
			}
			if err := flag.Value.Set(text); err != nil {
				problems = append(problems, fmt.Errorf("invalid value in $%s: %w", variable, err))
			}
			flag.Changed = true
		}
	})
	return errors.Join(append(problems, deriveSettings(flags))...)
}
