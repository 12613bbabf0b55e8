package apiserver

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const maxEndpointSlicePorts = 20000

func admitSecret(w *write, secret *corev1.Secret) {
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	for key, text := range secret.StringData {
		secret.Data[key] = []byte(text)
	}
	secret.StringData = nil
	secret.Type = cmp.Or(secret.Type, corev1.SecretTypeOpaque)
	w.immutable(string(secret.Type), "type")

	if measure(w, "data", secret.Data) > corev1.MaxSecretSize {
		w.refuse(field.TooLong(field.NewPath("data"), "", corev1.MaxSecretSize))
	}
	for _, key := range []string{corev1.TLSCertKey, corev1.TLSPrivateKeyKey} {
		if _, found := secret.Data[key]; !found && secret.Type == corev1.SecretTypeTLS {
			w.refuse(field.Required(field.NewPath("data").Key(key), ""))
		}
	}
}

func admitConfigMap(w *write, configMap *corev1.ConfigMap) {
	if measure(w, "data", configMap.Data)+measure(w, "binaryData", configMap.BinaryData) > corev1.MaxSecretSize {
		w.refuse(field.TooLong(field.NewPath("data"), "", corev1.MaxSecretSize))
	}
	for key := range configMap.Data {
		if _, found := configMap.BinaryData[key]; found {
			w.refuse(field.Invalid(field.NewPath("data").Key(key), key, "duplicate of key present in binaryData"))
		}
	}
}

// measure checks the names of some files and returns their total size.
func measure[T string | []byte](w *write, name string, files map[string]T) (size int) {
	for _, key := range slices.Sorted(maps.Keys(files)) {
		w.refuseValue(field.NewPath(name).Key(key), key, validation.IsConfigMapKey(key))
		size += len(files[key])
	}
	return size
}

func admitEndpointSlice(w *write, slice *discoveryv1.EndpointSlice) {
	if slice.AddressType == "" {
		w.refuse(field.Required(field.NewPath("addressType"), ""))
	}
	w.immutable(string(slice.AddressType), "addressType")
	if len(slice.Ports) > maxEndpointSlicePorts {
		w.refuse(field.TooMany(field.NewPath("ports"), len(slice.Ports), maxEndpointSlicePorts))
	}
	for i := range slice.Ports {
		port := &slice.Ports[i]
		port.Name, port.Protocol = cmp.Or(port.Name, new("")), cmp.Or(port.Protocol, new(corev1.ProtocolTCP))
	}
}

func admitIngress(w *write, ingress *networkingv1.Ingress) {
	spec, path := ingress.Spec, field.NewPath("spec")
	if spec.DefaultBackend != nil {
		checkBackend(w, *spec.DefaultBackend, path.Child("defaultBackend"))
	} else if len(spec.Rules) == 0 {
		w.refuse(field.Required(path, "either defaultBackend or rules must be specified"))
	}
	for i, tls := range spec.TLS {
		for j, host := range tls.Hosts {
			checkHost(w, host, path.Child("tls").Index(i).Child("hosts").Index(j))
		}
	}
	for i, rule := range spec.Rules {
		if rule.Host != "" {
			checkHost(w, rule.Host, path.Child("rules").Index(i).Child("host"))
		}
		if rule.HTTP != nil {
			checkPaths(w, rule.HTTP.Paths, path.Child("rules").Index(i).Child("http", "paths"))
		}
	}
}

func checkHost(w *write, host string, path *field.Path) {
	w.refuseValue(path, host, validation.IsDNS1123Subdomain(strings.TrimPrefix(host, "*.")))
}

func checkPaths(w *write, routes []networkingv1.HTTPIngressPath, path *field.Path) {
	pathTypes := []networkingv1.PathType{networkingv1.PathTypeExact, networkingv1.PathTypeImplementationSpecific, networkingv1.PathTypePrefix}
	if len(routes) == 0 {
		w.refuse(field.Required(path, ""))
	}
	for i, route := range routes {
		switch path := path.Index(i); {
		case route.PathType == nil:
			w.refuse(field.Required(path.Child("pathType"), "pathType must be specified"))
		case !slices.Contains(pathTypes, *route.PathType):
			w.refuse(field.NotSupported(path.Child("pathType"), *route.PathType, pathTypes))
		case route.Path == "" && *route.PathType == networkingv1.PathTypeImplementationSpecific:
		case !strings.HasPrefix(route.Path, "/"):
			w.refuse(field.Invalid(path.Child("path"), route.Path, "must be an absolute path"))
		}
		checkBackend(w, route.Backend, path.Index(i).Child("backend"))
	}
}

func checkBackend(w *write, backend networkingv1.IngressBackend, path *field.Path) {
	switch service := backend.Service; {
	case (service == nil) == (backend.Resource == nil):
		w.refuse(field.Required(path, "exactly one of service and resource must be specified"))
	case service == nil:
	case (service.Port.Name == "") == (service.Port.Number == 0):
		w.refuse(field.Required(path.Child("service", "port"), "exactly one of name and number must be specified"))
	default:
		w.refuseValue(path.Child("service", "name"), service.Name, validation.IsDNS1035Label(service.Name))
	}
}

func admitNamespace(w *write) error {
	w.draft.Labels = labels.Merge(w.draft.Labels, labels.Set{corev1.LabelMetadataName: w.draft.Name})
	w.draft.setSpec("finalizers", []any{string(corev1.FinalizerKubernetes)})
	return nil
}

func admitDeployment(w *write, deployment *appsv1.Deployment) {
	deployment.Spec.Replicas = cmp.Or(deployment.Spec.Replicas, new(int32(1)))
	admitSelector(w, deployment.Spec.Selector, deployment.Spec.Template.Labels)
}

// admitSelector checks a workload's selector, which cannot change, against its Pods' labels.
func admitSelector(w *write, written *metav1.LabelSelector, podLabels map[string]string) {
	path := field.NewPath("spec")
	w.refuse(metavalidation.ValidateLabels(podLabels, path.Child("template", "metadata", "labels"))...)
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil || selector.Empty() || !selector.Matches(labels.Set(podLabels)) {
		w.refuse(field.Invalid(path.Child("selector"), written, "must match the template's labels"))
		return
	}
	w.immutable(Encode(written), "spec", "selector")
}

func admitStatefulSet(w *write, set *appsv1.StatefulSet) {
	spec := &set.Spec
	spec.Replicas = cmp.Or(spec.Replicas, new(int32(1)))
	spec.RevisionHistoryLimit = cmp.Or(spec.RevisionHistoryLimit, new(int32(10)))
	spec.PodManagementPolicy = cmp.Or(spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	spec.UpdateStrategy.Type = cmp.Or(spec.UpdateStrategy.Type, appsv1.RollingUpdateStatefulSetStrategyType)

	admitSelector(w, spec.Selector, spec.Template.Labels)
	w.immutable(spec.ServiceName, "spec", "serviceName")
	w.immutable(string(spec.PodManagementPolicy), "spec", "podManagementPolicy")
}
