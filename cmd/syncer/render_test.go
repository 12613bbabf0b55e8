package main

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func TestRenderGatesOnErrorsAlone(t *testing.T) {
	example, err := os.ReadFile("../../examples/egress.yaml")
	if err != nil {
		t.Fatal(err)
	}
	valid := string(example)
	for name, test := range map[string]struct{ arguments, stdin, wantOutput, wantError string }{
		"settings": {"-f ../../examples/ingress.yaml ../../examples/service.yaml -n shop --tailnet Corp.ts.net. --proxy-tags tag:web", "",
			"postgres.corp.ts.net   Service shop/postgres   databases   tag:web", ""},
		"JSON":       {"-f - -o JSON", valid, `"externalName": "ts-nas-425a794349.tailscale.svc.cluster.local"`, ""},
		"warning":    {"-f - --cluster-domain corp --no-webhook", valid, "stdin:9: warning: Service default/nas: ExternalNameMismatch", ""},
		"webhook":    {"-f - --cluster-domain corp", valid, "0 errors, 0 warnings", ""},
		"error":      {"-f -", strings.Replace(valid, "name: outbound", "name: other", 1), "ProxyGroupNotFound", "1 error; the first is about Service default/nas: ProxyGroupNotFound"},
		"bad syntax": {"-f -", valid + "---\na: [", "", "stdin: document 3"},
		"bad format": {"-f - -o xml", valid, "", "want one of text, yaml, json"},
		"no file":    {"", "", "", "name the manifests with -f"},
	} {
		t.Run(name, func(t *testing.T) {
			var output bytes.Buffer
			command := newRootCommand()
			command.SetArgs(strings.Fields("render " + test.arguments))
			command.SetIn(strings.NewReader(test.stdin))
			command.SetOut(&output)
			err := command.ExecuteContext(t.Context())
			if (err == nil) != (test.wantError == "") || err != nil && !strings.Contains(err.Error(), test.wantError) {
				t.Errorf("got error %v, want %q", err, test.wantError)
			}
			if !strings.Contains(output.String(), test.wantOutput) {
				t.Errorf("the output lacks %q:\n%s", test.wantOutput, &output)
			}
		})
	}
}
