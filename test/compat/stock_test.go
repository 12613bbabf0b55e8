package compat

import (
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
	tailscaleroot "tailscale.com"

	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/manifests"
	"github.com/tailsyncer/tailsyncer/test/internal/stocksource"
)

// sameRules maps our CEL rules to the stock ones that they restate.
var sameRules = map[string]string{
	"self.replicas <= 1 || (has(self.storage) && has(self.storage.s3))": "" +
		"!(self.replicas > 1 && (!has(self.storage) || !has(self.storage.s3)))",
	"self.enable || !has(self.serviceMonitor) || !self.serviceMonitor.enable": "" +
		"!(has(self.serviceMonitor) && self.serviceMonitor.enable  && !self.enable)",
	"has(self.subnetRouter) || (has(self.exitNode) && self.exitNode) || has(self.appConnector)": "" +
		"has(self.subnetRouter) || (has(self.exitNode) && self.exitNode == true) || has(self.appConnector)",
	"!has(self.appConnector) || !(has(self.subnetRouter) || (has(self.exitNode) && self.exitNode))": "" +
		"!((has(self.subnetRouter) || (has(self.exitNode)  && self.exitNode == true)) && has(self.appConnector))",
}

// A field that the stock CRDs have and ours lack would be refused in a manifest, and pruned from an object that is taken over.
func TestSchemasAcceptAndKeepWhatTheStockOnesDo(t *testing.T) {
	for _, version := range []string{"v" + strings.TrimSpace(tailscaleroot.VersionDotTxt), settings.ProxyVersion} {
		t.Run(version, func(t *testing.T) {
			deploy := stocksource.Deploy(t, version)
			stockFiles, err := fs.Glob(deploy, "crds/tailscale.com_*.yaml")
			if err != nil || len(stockFiles) == 0 {
				t.Fatalf("found no CRD: %v", err)
			}
			for _, file := range stockFiles {
				stock := readCRD(t, deploy, file)
				checkCRD(t, file, stock)
				if stock.Names.Kind == "ProxyGroup" || stock.Names.Kind == "ProxyClass" {
					checkCRD(t, path.Join("beside", strings.Replace(file, settings.StockAPIGroup, settings.OwnAPIGroup, 1)), stock)
				}
			}
		})
	}
}

func checkCRD(t *testing.T, ourFile string, stock apiextensionsv1.CustomResourceDefinitionSpec) {
	t.Helper()
	ours := readCRD(t, manifests.Files, ourFile)
	if ours.Scope != stock.Scope || ours.Names.Kind != stock.Names.Kind || len(stock.Versions) != 1 ||
		ours.Versions[0].Name != stock.Versions[0].Name {
		t.Errorf("%s: the scope, kind or version differs", ourFile)
	}
	// Our default marks a status as yet to be written. A manifest cannot set the status.
	fields := ours.Versions[0].Schema.OpenAPIV3Schema.Properties
	status := fields["status"]
	status.Default = nil
	fields["status"] = status
	checkNoStricter(t, ourFile+": ", ours.Versions[0].Schema.OpenAPIV3Schema, stock.Versions[0].Schema.OpenAPIV3Schema)
}

func readCRD(t *testing.T, files fs.FS, name string) apiextensionsv1.CustomResourceDefinitionSpec {
	t.Helper()
	text, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.UnmarshalStrict(text, &crd); err != nil {
		t.Fatal(err)
	}
	return crd.Spec
}

// checkNoStricter walks two schemas. Ours may have more fields, more enum values
// and fewer required fields; every other keyword must be the same.
func checkNoStricter(t *testing.T, path string, ours, stock *apiextensionsv1.JSONSchemaProps) {
	t.Helper()
	for name, field := range stock.Properties {
		if ourField, found := ours.Properties[name]; found {
			checkNoStricter(t, path+"."+name, &ourField, &field)
		} else {
			t.Errorf("%s.%s is missing", path, name)
		}
	}
	if stock.Items != nil && ours.Items != nil {
		checkNoStricter(t, path+"[]", ours.Items.Schema, stock.Items.Schema)
	}
	if stock.AdditionalProperties != nil && ours.AdditionalProperties != nil {
		checkNoStricter(t, path+"{}", ours.AdditionalProperties.Schema, stock.AdditionalProperties.Schema)
	}

	for _, name := range ours.Required {
		if !slices.Contains(stock.Required, name) {
			t.Errorf("%s.%s is required", path, name)
		}
	}
	for _, value := range stock.Enum {
		if !slices.ContainsFunc(ours.Enum, func(v apiextensionsv1.JSON) bool { return slices.Equal(v.Raw, value.Raw) }) {
			t.Errorf("%s does not allow %s", path, value.Raw)
		}
	}
	for _, rule := range ours.XValidations {
		if !slices.ContainsFunc(stock.XValidations, func(r apiextensionsv1.ValidationRule) bool {
			return r.Rule == rule.Rule || r.Rule == sameRules[rule.Rule]
		}) {
			t.Errorf("%s has the extra rule %s", path, rule.Rule)
		}
	}
	if got, want := otherKeywords(*ours), otherKeywords(*stock); !reflect.DeepEqual(got, want) {
		t.Errorf("%s is\n%v, want\n%v", path, got, want)
	}
}

func otherKeywords(schema apiextensionsv1.JSONSchemaProps) apiextensionsv1.JSONSchemaProps {
	schema.Description, schema.Properties, schema.Required, schema.XValidations = "", nil, nil, nil
	schema.Enum = make([]apiextensionsv1.JSON, min(len(schema.Enum), 1))
	if schema.Items != nil {
		schema.Items = &apiextensionsv1.JSONSchemaPropsOrArray{}
	}
	if schema.AdditionalProperties != nil {
		schema.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{}
	}
	return schema
}
