package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"github.com/tailsyncer/tailsyncer/internal/cli/flags"
	"github.com/tailsyncer/tailsyncer/internal/reference"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

var updateFlagsPage = flag.Bool("update-flags", false, "rewrite the tables of docs/reference.md")

func parseServeFlags(args ...string) (*serveOptions, error) {
	set := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	options := bindServeOptions(set)
	if err := set.Parse(args); err != nil {
		return nil, err
	}
	if err := flags.ApplyEnvironment(set); err != nil {
		return nil, err
	}
	return options, options.complete()
}

func TestEverySettingIsAVariableAndComesOutClean(t *testing.T) {
	digest := "sha256:" + strings.Repeat("ab", 32)
	for variable, value := range map[string]string{
		"OPERATOR_NAMESPACE":                      " Proxies\r\n",
		"TAILSYNCER_OPERATOR_ID":                  "nAbC11CNTRL\n",
		"TAILSYNCER_CREDENTIALS_NAMESPACE":        "Vault",
		"TAILSYNCER_LOST_CLUSTERS":                " east, nXy22CNTRL,\n",
		"TAILSYNCER_CLUSTER_DOMAIN":               "Corp.Internal.",
		"OPERATOR_LOGIN_SERVER":                   "HTTPS://Control.example/",
		"OPERATOR_LOGGING":                        "dev",
		"PROXY_IMAGE":                             "registry.example:5000/tailscale:V1",
		"K8S_PROXY_IMAGE":                         "k8s-proxy@" + digest,
		"TAILSYNCER_PROXY_IMAGE_PULL_SECRETS":     "Registry, mirror,\n",
		"TAILSYNCER_ROUTER_IMAGE":                 " syncer:v1\n",
		"TAILSYNCER_ALLOW_OWN_CERTIFICATES":       "T",
		"PROXY_FIREWALL_MODE":                     "NFTables",
		"PROXY_DEFAULT_CLASS":                     "prod",
		"PROXY_TAGS":                              "TAG:Web, tag:k8s,,tag:Web ",
		"OPERATOR_SHARED_ACME_ACCOUNT_KEY":        "true",
		"OPERATOR_INGRESS_CLASS_NAME":             "ts",
		"OPERATOR_DEFAULT_LOAD_BALANCER":          "True",
		"TAILSYNCER_ALLOW_EXTERNAL_NAME_BACKENDS": "1",
		"TAILSYNCER_EXCLUSIVE":                    "false",
		"TAILSYNCER_HOSTNAME_SUFFIX":              "EU",
		"TAILSYNCER_MAX_CLAIMS_PER_NAMESPACE":     "7",
		"TAILSYNCER_MAX_DEDICATED_PER_NAMESPACE":  "3",
		"TAILSYNCER_UNGROUPED":                    " Group ",
		"TAILSYNCER_MAX_RETENTION":                "1d24h",
		"TAILSYNCER_ADDRESS_RETENTION":            "5h",
		"TAILSYNCER_CERTIFICATE_RETENTION":        "0",
		"TAILSYNCER_DRAIN_TIMEOUT":                "90s",
		"TAILSYNCER_DRIFT_INTERVAL":               "1h",
	} {
		t.Setenv(variable, value)
	}
	want := settings.Settings{
		Namespace: "proxies", CredentialsNamespace: "vault", OperatorID: "nAbC11CNTRL", APIGroup: "tailscale.com",
		ClusterDomain: "corp.internal",
		LoginServer:   "https://control.example", LogLevel: "debug", LostClusters: []string{"east", "nXy22CNTRL"},
		ProxyImage: "registry.example:5000/tailscale:V1", K8sProxyImage: "k8s-proxy@" + digest,
		ProxyImagePullSecrets: []string{"registry", "mirror"},
		FirewallMode:          "nftables", DefaultProxyClass: "prod", DefaultTags: []string{"tag:Web", "tag:k8s"},
		ShareACMEAccount: true, RouterImage: "syncer:v1", AllowOwnCertificates: true,
		IngressClass: "ts", DefaultLoadBalancer: true, AllowExternalNameBackends: true, Exclusive: false, HostnameSuffix: "eu",
		MaxClaimsPerNamespace: 7, MaxDedicatedPerNamespace: 3, Ungrouped: "group",
		MaxRetention: 48 * time.Hour, AddressRetention: 5 * time.Hour, DrainTimeout: 90 * time.Second, DriftInterval: time.Hour,
	}
	options, err := parseServeFlags("--dev")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, *options.settings); diff != "" {
		t.Errorf("settings (-want +got):\n%s", diff)
	}
	for field, value := range reflect.ValueOf(*options.settings).Fields() {
		// Another API group would rule out another --ungrouped, and the port is that of a listener.
		if field.Name != "APIGroup" && field.Name != "AdmissionPort" &&
			reflect.DeepEqual(value.Interface(), reflect.ValueOf(settings.Default()).FieldByIndex(field.Index).Interface()) {
			t.Errorf("no variable set Settings.%s", field.Name)
		}
	}
}

func TestFlagBeatsVariableAndEmptyVariableIsUnset(t *testing.T) {
	t.Setenv("OPERATOR_NAMESPACE", "not a namespace")
	t.Setenv("PROXY_TAGS", " ")
	options, err := parseServeFlags("--dev", "--operator-namespace=proxies")
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(options.settings.Namespace, options.settings.DefaultTags); got != "proxies[tag:k8s]" {
		t.Errorf("namespace and tags are %s", got)
	}
	if _, err := parseServeFlags("--dev"); err == nil || !strings.Contains(err.Error(), "$OPERATOR_NAMESPACE") {
		t.Errorf("a bad variable gave %v", err)
	}
}

func TestUngroupedIsDedicatedButBesideTheStockOperator(t *testing.T) {
	const beside = "--api-group=Tailsyncer.dev"
	for arg, want := range map[string]string{"--dev": "dedicated", beside: "ignore"} {
		if options, err := parseServeFlags("--dev", arg); err != nil || options.settings.Ungrouped != want {
			t.Errorf("serve %s: got %+v, %v, want %s", arg, options, err, want)
		}
	}
	t.Setenv("TAILSYNCER_UNGROUPED", "dedicated")
	if _, err := parseServeFlags("--dev", beside); err == nil || !strings.Contains(err.Error(), "must be ignore") {
		t.Errorf("asking for dedicated proxies beside the stock operator gave %v", err)
	}
}

func TestBadFlagsNameTheCause(t *testing.T) {
	for args, want := range map[string]string{
		"":                                         "--hook-token-file is needed",
		"--hook-token-file=t":                      "--client-id-file and --client-secret-file",
		"--hook-token-file=t --client-id-file=i":   "--client-secret-file",
		"--dev --client-id=x":                      "never calls the real",
		"--dev --listen=0.0.0.0:80":                "loopback only, but --listen",
		"--dev --listen=[::]:80":                   "loopback only",
		"--dev --listen=host.example:80":           "loopback only",
		"--dev --metrics-listen=192.0.2.1:80":      "loopback only, but --metrics-listen",
		"--dev --listen=8080":                      "want host:port",
		"--dev --listen=:99999":                    "want host:port",
		"--dev --tls-key-file=k":                   "both --tls-cert-file and --tls-key-file",
		"--dev --pprof":                            "--pprof needs --metrics-listen",
		"--dev --max-body-size=1Gi":                "at least --max-body-size, which is 1Gi",
		"--dev --max-body-size=128m":               "want a size",
		"--dev --max-calls=0":                      "at least 1",
		"--dev --drift-interval=0":                 "at least 1s",
		"--dev --max-retention=-1d":                "want a duration",
		"--dev --proxy-tags=k8s":                   `"k8s": tags must start with 'tag:'`,
		"--dev --proxy-tags=,":                     "at least one tag",
		"--dev --api-group=example.com":            "tailscale.com, tailsyncer.dev",
		"--dev --login-server=control.example":     "http or https URL",
		"--dev --login-server=https://a:b@example": "no user",
		"--dev --hostname-suffix=a.b":              "inner dashes",
		"--dev --proxy-image=":                     "an image reference",
		"--dev --proxy-image=Tailscale":            "an image reference",
		"--dev --drain-timeout=1.5h":               "such as 90s, 1h30m",
		"--dev --exclusive=maybe":                  "true or false",
	} {
		if _, err := parseServeFlags(strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("serve %s: got %v, want %q", args, err, want)
		}
	}
}

func TestDevListensOnLoopback(t *testing.T) {
	for args, want := range map[string]string{
		"--dev":                      "127.0.0.1:8080",
		"--dev --listen=:81":         "127.0.0.1:81",
		"--dev --listen=LOCALHOST:1": "127.0.0.1:1",
		"--dev --listen=[::1]:81":    "[::1]:81",
	} {
		options, err := parseServeFlags(strings.Fields(args)...)
		if err != nil || options.listen != want || options.settings.OperatorID != devOperatorID {
			t.Errorf("serve %s: got %+v, %v, want %s", args, options, err, want)
		}
	}
}

// flagCells returns the last two cells of a flag's row, which are its default and its meaning.
func flagCells(flag *pflag.Flag) string {
	fallback := ""
	if flag.DefValue != "" && flag.DefValue != "[]" {
		fallback = " `" + flag.DefValue + "`"
	}
	meaning, _, _ := strings.Cut(flag.Usage, " [$")
	return fmt.Sprintf("|%s | %s |\n", fallback, meaning)
}

func TestTheManualListsEveryFlag(t *testing.T) {
	page := reference.Page{Root: "../..", Update: *updateFlagsPage}
	ofHooks, all := pflag.NewFlagSet("", pflag.ContinueOnError), pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.BindSettings(ofHooks)
	bindServeOptions(all)
	tables := map[string]string{}
	list := func(part string, flag *pflag.Flag) {
		tables[part] += fmt.Sprintf("| `--%s` | `%s` %s", flag.Name, flags.Variable(flag.Name), flagCells(flag))
	}
	all.VisitAll(func(flag *pflag.Flag) {
		if ofHooks.Lookup(flag.Name) != nil {
			list("settings", flag)
		} else {
			list("server", flag)
		}
	})
	newRouterCommand().Flags().VisitAll(func(flag *pflag.Flag) { list("router", flag) })
	for part, rows := range tables {
		page.Check(t, part, "| Flag | Variable | Default | Meaning |\n|---|---|---|---|\n"+rows)
	}

	// Commands that have the same flag share a row.
	var rows []string
	takenBy := map[string][]string{}
	for _, command := range newRootCommand().Commands() {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if command.Name() == "serve" || command.Name() == "router" || command.Name() == "render" && ofHooks.Lookup(flag.Name) != nil {
				return
			}
			row := "| `--" + flag.Name + "` "
			if flag.Shorthand != "" {
				row = "| `-" + flag.Shorthand + "`, `--" + flag.Name + "` "
			}
			if row += flagCells(flag); takenBy[row] == nil {
				rows = append(rows, row)
			}
			takenBy[row] = append(takenBy[row], command.Name())
		})
	}
	for i, row := range rows {
		rows[i] = "| " + strings.Join(takenBy[row], ", ") + " " + row
	}
	page.Check(t, "commands", "| Command | Flag | Default | Meaning |\n|---|---|---|---|\n"+strings.Join(rows, ""))
}

func TestRenderGatesOnErrorsAloneUnlessItIsStrict(t *testing.T) {
	example, err := os.ReadFile("../../examples/egress.yaml")
	if err != nil {
		t.Fatal(err)
	}
	valid := string(example)
	// A variable is a note only in a folder, which may hold what is substituted later.
	unchecked := t.TempDir()
	variable := strings.Replace(valid, "nas.example.ts.net\n", "nas.${TAILNET}.ts.net\n", 1)
	if err := os.WriteFile(unchecked+"/nas.yaml", []byte(variable), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct{ arguments, stdin, wantOutput, wantError string }{
		"settings": {"-f ../../examples/ingress.yaml ../../examples/service.yaml -n shop --tailnet Corp.ts.net. --proxy-tags tag:web", "",
			"postgres.corp.ts.net   Service shop/postgres   databases   tag:web", ""},
		"JSON":    {"-f - -o JSON", valid, `"externalName": "ts-nas-425a794349.tailscale.svc.cluster.local"`, ""},
		"warning": {"-f - --cluster-domain corp --no-webhook", valid, "stdin:9: warning: Service default/nas: ExternalNameMismatch", ""},
		"webhook": {"-f - --cluster-domain corp", valid, "0 errors, 0 warnings", ""},
		"error": {
			"-f -", strings.Replace(valid, "name: outbound", "name: other", 1), "ProxyGroupNotFound",
			"1 error; the first is about Service default/nas: ProxyGroupNotFound",
		},
		"strict warning": {
			"--strict -f - --cluster-domain corp --no-webhook", valid, "0 errors, 1 warning",
			"1 warning; the first is about Service default/nas: ExternalNameMismatch",
		},
		"note":           {"-f " + unchecked, "", "Not checked: see 1 note", ""},
		"strict note":    {"--strict -f " + unchecked, "", "see 1 note", "1 note; the first is about Service default/nas: NotChecked"},
		"strict, clean":  {"--strict -f ../../examples", "", "0 errors, 0 warnings", ""},
		"strict, empty":  {"--strict -f -", "", "", "there is no Kubernetes object"},
		"policy":         {"-f - -o policy", valid, `"ip": ["tcp:445"]}, // Service default/nas, to nas.example.ts.net`, ""},
		"policy, unsure": {"-o policy -f " + unchecked, "", "nas.yaml:9: note: Service default/nas: NotChecked", ""},
		"bad syntax":     {"-f -", valid + "---\na: [", "", "stdin: document 3"},
		"bad format":     {"-f - -o xml", valid, "", "want one of text, yaml, json"},
		"no file":        {"", "", "", "name the manifests with -f"},
	} {
		t.Run(name, func(t *testing.T) {
			var output bytes.Buffer
			command := newRootCommand()
			command.SetArgs(strings.Fields("render " + test.arguments))
			command.SetIn(strings.NewReader(test.stdin))
			command.SetOut(&output)
			command.SetErr(&output)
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
