package main

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"sigs.k8s.io/yaml"
)

func TestChartOffersEverySetting(t *testing.T) {
	read := func(file string) []byte {
		content, err := os.ReadFile("../../charts/tailsyncer/" + file)
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	var values struct{ Settings map[string]string }
	if err := yaml.Unmarshal(read("values.yaml"), &values); err != nil {
		t.Fatal(err)
	}
	deployment := string(read("templates/deployment.yaml"))

	flags := newServeCommand().Flags()
	flags.VisitAll(func(flag *pflag.Flag) {
		_, offered := values.Settings[flag.Name]
		fixed := strings.Contains(deployment, "--"+flag.Name+"=") || strings.Contains(deployment, "name: "+flag.Annotations[environmentKey][0]+"\n")
		// The chart mounts the identity token at the default path.
		if offered == fixed && flag.Name != "dev" && flag.Name != "identity-token-file" {
			t.Errorf("--%s should be either under settings in values.yaml or set by the Deployment", flag.Name)
		}
	})
	for name := range values.Settings {
		if flags.Lookup(name) == nil {
			t.Errorf("settings.%s is not a flag of syncer serve", name)
		}
	}
}
