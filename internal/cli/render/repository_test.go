package render_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/internal/cli/render"
	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// repository has each file's content, or "-> target" for a link.
type repository map[string]string

// render renders the folder repo, beside which there may be others.
func (r repository) render(t *testing.T) *render.Result {
	t.Helper()
	r.write(t)
	return renderPaths(t, "repo")
}

func (r repository) write(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range r {
		path := filepath.Join("repo", name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, isLink := strings.CutPrefix(content, "-> "); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func renderPaths(t *testing.T, paths ...string) *render.Result {
	t.Helper()
	read, err := input.Read(paths, nil)
	if err != nil {
		t.Fatal(err)
	}
	chosen := settings.Default()
	chosen.Ungrouped = settings.UngroupedDedicated
	return renderObjects(t, read, chosen)
}

const (
	chart   = "apiVersion: v2\nname: media\n"
	app     = backend + "\n---\n" + ingress
	release = "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: media}, spec: {values: {replicas: 2}}}"
	served  = "served Ingress default/app"
	leftOut = " of this kustomization"
)

func TestRepositories(t *testing.T) {
	for name, test := range map[string]struct {
		files repository
		want  []string
	}{
		"other files": {repository{
			"app.yaml": app, "tsconfig.json": "{ // kind\n]", "mkdocs.yml": "kind: !!python/name:x [", "play.yml": "- name: Install tailscale",
			"cm.yaml":   "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {see: 'https://tailscale.com/kb'}}",
			"half.yaml": edit(backend, "app", "half", "{port: 80}", ""),
		}, []string{served}},
		"chart": {repository{
			"media/Chart.yaml": chart, "media/values.yaml": "ingress: {tailscale: true}", "media/templates/plain.yaml": ingress,
			"media/templates/service.yaml": "{{- if .Values.on }}\nkind: Service\n{{- end }}",
			"media/templates/job.yaml":     "kind: Job\nname: {{ .Release.Name }}",
			"media/templates/all.yaml":     `{{ include "library.all" . }}`,
		}, []string{
			served, "note media/templates/all.yaml Helm template", "note media/templates/plain.yaml Ingress default/app",
			"note media/templates/service.yaml Helm template", "note media/values.yaml Helm values",
		}},
		"templates of other tools": {
			repository{"a.yaml.j2": ingress, "b.yaml": "{% if on %}\n" + ingress, "c.jsonnet": "{ingressClassName: 'tailscale'}",
				"d.yaml.j2": backend},
			[]string{"note a.yaml.j2 template", "note b.yaml template", "note c.jsonnet template"},
		},
		"release that mentions Tailscale": {
			repository{"release.yaml": edit(release, "replicas: 2", "service: {loadBalancerClass: tailscale}")},
			[]string{"note release.yaml HelmRelease media"},
		},
		"custom resource that asks for the tailnet": {
			repository{"db.yaml": "{apiVersion: db.example.com/v1, kind: Cluster, metadata: {name: db}, " +
				"spec: {annotations: {tailscale.com/expose: 'true'}}}"},
			[]string{"note db.yaml Cluster db"},
		},
		"backend from a release": {
			repository{"app.yaml": ingress, "release.yaml": release}, []string{served, "note app.yaml Ingress default/app"},
		},
		"backend from a release, with no group": {
			repository{"app.yaml": edit(ingress, "tailscale.com/proxy-group: web", ""), "release.yaml": release},
			[]string{"note app.yaml Ingress default/app"},
		},
		"variable that is edited": {
			repository{"app.yaml": edit(app, "hosts: [app]", "hosts: ['${SITE%.*}']")}, []string{served, "note app.yaml Ingress default/app"},
		},
		"release in another namespace": {
			repository{"app.yaml": ingress, "release.yaml": edit(release, "spec: {", "spec: {targetNamespace: other, ")},
			[]string{"error app.yaml Ingress default/app InvalidIngressBackend", "error app.yaml Ingress default/app NoUsableRoute"},
		},
		"backend from a remote resource": {
			repository{"app/app.yaml": ingress, "app/kustomization.yaml": "namespace: shop\nresources: [app.yaml, 'http://127.0.0.1:1/a']"},
			[]string{"served Ingress shop/app", "note app/app.yaml Ingress shop/app", "note app/kustomization.yaml resources[1]" + leftOut},
		},
		"Flux": {repository{
			"apps/a/app.yaml": app, "apps/a/kustomization.yaml": "namespace: inner\nresources: [app.yaml]",
			"flux/a.yaml": "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a}, " +
				"spec: {path: ./apps/a, targetNamespace: shop}}",
		}, []string{"served Ingress shop/app"}},
		"Argo CD": {repository{
			"apps/a/app.yaml": app,
			"argo/a.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, " +
				"spec: {source: {path: apps/a}, destination: {namespace: shop}}}",
		}, []string{"served Ingress shop/app"}},
		"two clusters": {repository{
			"east/app.yaml": edit(app, "hosts: [app]", "hosts: [east]"), "east/kustomization.yaml": "resources: [app.yaml]",
			"west/app.yaml": app, "west/kustomization.yaml": "resources: [app.yaml]",
		}, []string{served, "note east/app.yaml Ingress default/app"}},
		"defined twice in one place": {
			repository{"a.yaml": app, "b.yaml": ingress}, []string{served, "warning b.yaml Ingress default/app DuplicateObject"},
		},
		"variables": {repository{
			"app.yaml":   edit(app, "hosts: [app]", "hosts: ['app-${SITE}']"),
			"group.yaml": edit(group, "replicas: 1", "replicas: '${COUNT}', proxyClass: '${CLASS}', tags: ['tag:${SITE}']"),
			"nas.yaml": egressGroup + "\n---\n" + edit(egress, "100.64.0.9", "'${NAS}'", "placeholder",
				"ts-nas-425a794349.tailscale.svc.cluster.local"),
		}, []string{served, "note app.yaml Ingress default/app", "note group.yaml ProxyGroup web", "note nas.yaml Service default/nas"}},
		"a variable hides no other mistake": {
			repository{"app.yaml": edit(app, "hosts: [app]", "hosts: ['${SITE}']", "group: web", "group: gone")},
			[]string{"note app.yaml Ingress default/app", "error app.yaml Ingress default/app ProxyGroupNotFound"},
		},
		"broken manifest": {
			repository{"app.yaml": app, "joined.yaml": "kind: Service\nmetadata: {}\nkind: Job"},
			[]string{served, "error joined.yaml document Unreadable"},
		},
		"links": {
			repository{"../elsewhere/app.yaml": app, "linked": "-> ../elsewhere", "again": "-> ../elsewhere", "loop": "-> .",
				".early": "-> ../elsewhere", "gone.yaml": "-> nowhere"},
			[]string{served, "note gone.yaml unreadable file"},
		},
		"hidden folder": {
			repository{".deploy/app.yaml": app, ".github/ci.yaml": "uses: tailscale/github-action"}, []string{"note .deploy/app.yaml hidden file"},
		},
	} {
		t.Run(name, func(t *testing.T) { test.files.expect(t, test.want...) })
	}
}

// expect adds a group, and wants the holders of the names that are served, then the problems.
func (r repository) expect(t *testing.T, want ...string) *render.Result {
	t.Helper()
	if r["group.yaml"] == "" {
		r["group.yaml"] = group
	}
	result := r.render(t)
	var got []string
	for _, name := range result.Names {
		if name.Status == "Serving" {
			got = append(got, "served "+name.Owner)
		}
	}
	for _, p := range result.Problems {
		line := fmt.Sprint(p.Severity, " ", strings.TrimPrefix(p.Source.File, "repo/"), " ", p.Object, " ", p.Reason)
		got = append(got, strings.TrimSuffix(line, " NotChecked"))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s\n%s", diff, output(t, result, "text"))
	}
	return result
}

func TestWhatWasNotCheckedIsNeverCalledFreeOfErrors(t *testing.T) {
	result := repository{"media/Chart.yaml": chart,
		"media/templates/ingress.yaml": "kind: Ingress\nclass: {{ default \"tailscale\" }}"}.render(t)
	want := "repo/media/templates/ingress.yaml:1: note: Helm template: NotChecked: it mentions Tailscale and was not checked; " +
		"check it with `helm template repo/media | syncer render -f -`\n"
	text := output(t, result, "text")
	if !strings.HasPrefix(text, want) || !strings.HasSuffix(text, "Not checked: see 1 note. Problems in the rest: none.\n") ||
		result.Err() != nil {
		t.Errorf("got %v and:\n%s", result.Err(), text)
	}
}

func TestAVariableInANamedFileIsAMistake(t *testing.T) {
	if result := run(t, group, backend, edit(ingress, "hosts: [app]", "hosts: ['${SITE}']")); result.Err() == nil {
		t.Errorf("got:\n%s", output(t, result, "text"))
	}
}

func TestTooManyObjectsAreRefused(t *testing.T) {
	one := parse(t, backend).Objects[0]
	var read input.Input
	for i := range 20_001 {
		next := input.Object{Unstructured: *one.DeepCopy()}
		next.SetName(fmt.Sprint("app", i))
		read.Objects = append(read.Objects, next)
	}
	_, err := render.Render(t.Context(), read, render.Options{Settings: settings.Default()})
	if err == nil || !strings.Contains(err.Error(), "render takes 20000") {
		t.Errorf("got %v", err)
	}
}
