package takeover

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// The steps here make it safe to uninstall the stock operator's chart afterwards.

const (
	// stockAccount is the ServiceAccount, Role and RoleBinding of the stock chart's proxies.
	stockAccount = "proxies"
	// stockAuthRole is the ClusterRole and the binding that let the API server proxies impersonate.
	stockAuthRole = "tailscale-auth-proxy"

	annotationHelmPolicy = "helm.sh/resource-policy"
	annotationFluxPrune  = "kustomize.toolkit.fluxcd.io/prune"
	annotationArgoSync   = "argocd.argoproj.io/sync-options"
)

// chart is what the stock chart installed, as far as it must outlive the chart.
type chart struct {
	shared []managedObject
	// release is nil unless Helm installed the chart.
	release  *helmRelease
	warnings []string
}

// readChart returns nothing but warnings if the stock operator has no Deployment. proxiesLeft says that
// some proxies can't be taken over, and so go on using the chart's ServiceAccount.
func readChart(r *kube.Reader, operator *appsv1.Deployment, namespace string, proxiesLeft bool) (c chart) {
	tailnets := kube.All[tailscale.Tailnet](r, kinds.Tailnet.StockResource())
	for _, tailnet := range tailnets {
		if secret := tailnet.Spec.Credentials.SecretName; secret != "" && slices.Contains(tailnet.Finalizers, names.StockFinalizer) &&
			len(r.SecretData(namespace, secret)["audience"]) > 0 {
			c.warnings = append(c.warnings, "Tailnet "+tailnet.Name+" uses workload identity. "+
				"Its federated identity must trust the syncer's ServiceAccount, and the syncer needs a token for its audience.")
		}
	}
	if operator == nil {
		return c
	}

	share := func(resource schema.GroupVersionResource, namespace, name string) {
		if object := kube.One[unstructured.Unstructured](r, resource, namespace, name); object != nil {
			c.shared = append(c.shared, managedObject{object, resource})
		}
	}
	share(kube.Namespaces, "", namespace)
	share(kube.ServiceAccounts, namespace, workload.AuthProxyServiceAccount)
	share(kube.ClusterRoles, "", stockAuthRole)
	share(kube.ClusterRoleBindings, "", stockAuthRole)
	for _, kind := range kinds.Where(func(kind *kinds.Kind) bool { return kind.GroupVersion.Group == settings.StockAPIGroup }) {
		share(kube.CRDs, "", kind.StockResource().GroupResource().String())
	}
	if proxiesLeft {
		share(kube.ServiceAccounts, namespace, stockAccount)
		share(kube.Roles, namespace, stockAccount)
		share(kube.RoleBindings, namespace, stockAccount)
	}
	// A Tailnet may use the OAuth Secret that the chart made. The chart deletes no other Secret.
	oauth := operator.Name + "-oauth"
	if slices.ContainsFunc(tailnets, func(tailnet *tailscale.Tailnet) bool { return tailnet.Spec.Credentials.SecretName == oauth }) {
		share(kube.Secrets, namespace, oauth)
	}
	for _, class := range kube.All[networkingv1.IngressClass](r, kube.IngressClasses) {
		if class.Spec.Controller == names.IngressController {
			share(kube.IngressClasses, "", class.Name)
		}
	}

	if name := operator.Annotations["meta.helm.sh/release-name"]; name != "" {
		if c.release = readRelease(r, operator.Annotations["meta.helm.sh/release-namespace"], name); c.release == nil {
			c.warnings = append(c.warnings, "Helm installed the stock operator, but no Secret holds the release. "+
				"Do not `helm uninstall` it: that deletes its CRDs, and all their objects.")
		}
	}
	return c
}

// keepShared tells Helm, Flux and Argo CD not to delete the shared objects.
func (c chart) keepShared() (steps []step) {
	for _, object := range c.shared {
		if missing := missingKeepAnnotations(object); len(missing) > 0 {
			steps = append(steps, edit(object.resource, object, metadata{Annotations: missing}, "annotate %s to be kept", object))
		}
	}
	return append(steps, c.keepInRelease()...)
}

func missingKeepAnnotations(object metav1.Object) map[string]*string {
	present := object.GetAnnotations()
	options := strings.FieldsFunc(present[annotationArgoSync], func(r rune) bool { return r == ',' || r == ' ' })
	for _, option := range []string{"Prune=false", "Delete=false"} {
		if !slices.Contains(options, option) {
			options = append(options, option)
		}
	}
	missing := map[string]*string{}
	for key, value := range map[string]string{
		annotationHelmPolicy: "keep", annotationFluxPrune: "disabled", annotationArgoSync: strings.Join(options, ","),
	} {
		if present[key] != value {
			missing[key] = &value
		}
	}
	return missing
}

// awaitOwnAccounts ends the takeover only when no adopted proxy needs the stock
// chart's ServiceAccount, which goes with the chart.
func (s *survey) awaitOwnAccounts() (steps []step) {
	hasStockPod := map[string]bool{}
	for _, pod := range s.pods {
		if set := metav1.GetControllerOfNoCopy(pod); set != nil && pod.Spec.ServiceAccountName == stockAccount {
			hasStockPod[set.Name] = true
		}
	}
	for _, object := range s.managed {
		name := object.GetName()
		// A group with the name of the stock account has an account of its own under that name.
		if object.resource != kube.StatefulSets || name == stockAccount || s.isLeft(parentOf(object)) || parentOf(object).kind == nil {
			continue
		}
		if s.statefulSets[name].Spec.Template.Spec.ServiceAccountName == stockAccount || hasStockPod[name] {
			steps = append(steps, step{
				description: fmt.Sprintf("wait for the Pods of %s to be replaced", object),
				blocker:     fmt.Sprintf("%s still runs as ServiceAccount %s (see syncer status -A)", object, stockAccount),
			})
		}
	}
	return steps
}

// helmRelease is the latest record of the Helm release that installed the stock operator.
type helmRelease struct {
	secret *corev1.Secret
	// fields holds the whole record, which is written back unchanged except for the manifest.
	fields              map[string]json.RawMessage
	Namespace, Manifest string
}

// readRelease returns the latest record of a release, or nil. It looks in every namespace, as Flux may store the record in another.
func readRelease(r *kube.Reader, namespace, name string) *helmRelease {
	secrets := kube.Select[corev1.Secret](r, kube.Secrets, "", "owner=helm,name="+name)
	revision := func(secret *corev1.Secret) int { number, _ := strconv.Atoi(secret.Labels["version"]); return number }
	slices.SortFunc(secrets, func(a, b *corev1.Secret) int { return revision(b) - revision(a) })
	for _, secret := range secrets {
		if found, err := decodeRelease(secret); err != nil {
			r.Fail(fmt.Errorf("reading the Helm release in %s: %w", kube.Describe("Secret", secret), err))
		} else if found.Namespace == namespace {
			return found
		}
	}
	return nil
}

func decodeRelease(secret *corev1.Secret) (*helmRelease, error) {
	packed, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(secret.Data["release"])))
	if err != nil {
		return nil, err
	}
	found := &helmRelease{secret: secret}
	if err := json.NewDecoder(packed).Decode(&found.fields); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(found.fields["namespace"], &found.Namespace); err != nil {
		return nil, err
	}
	return found, json.Unmarshal(found.fields["manifest"], &found.Manifest)
}

// withManifest returns the value of the Secret's key. No step can fail: all
// was decoded from JSON, and goes to memory.
func (r *helmRelease) withManifest(manifest string) []byte {
	r.fields["manifest"], _ = json.Marshal(manifest)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_ = json.NewEncoder(packer).Encode(r.fields)
	_ = packer.Close()
	return base64.StdEncoding.AppendEncode(nil, packed.Bytes())
}

// keepInRelease edits the release's record, because `helm uninstall` looks for its annotation
// in the manifest that it stored, and not on the objects.
func (c chart) keepInRelease() []step {
	if c.release == nil {
		return nil
	}
	manifest := withKept(c.release.Manifest, c.shared)
	if manifest == c.release.Manifest {
		return nil
	}
	return []step{{
		description: "mark those objects to be kept in the Helm release, " + kube.Describe("Secret", c.release.secret),
		change:      change{kube.Secrets, c.release.secret, &patch{Data: map[string][]byte{"release": c.release.withManifest(manifest)}}},
	}}
}

var documentStart = regexp.MustCompile(`(?m)^---\s*\n`)

func withKept(manifest string, kept []managedObject) string {
	documents, changed := documentStart.Split(manifest, -1), false
	for i, document := range documents {
		var object unstructured.Unstructured
		if yaml.Unmarshal([]byte(document), &object) != nil {
			continue // Only a comment.
		}
		annotations := object.GetAnnotations()
		isKept := func(k managedObject) bool { return k.GetKind() == object.GetKind() && k.GetName() == object.GetName() }
		if annotations[annotationHelmPolicy] != "keep" && slices.ContainsFunc(kept, isKept) {
			mak.Set(&annotations, annotationHelmPolicy, "keep")
			object.SetAnnotations(annotations)
			text, _ := yaml.Marshal(&object) // It was decoded from YAML.
			documents[i], changed = string(text), true
		}
	}
	if !changed {
		return manifest
	}
	return strings.Join(documents, "---\n")
}
