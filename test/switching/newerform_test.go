//go:build e2e && linux

package switching

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/stock"
	"github.com/tailsyncer/tailsyncer/test/internal/stocksource"
)

// The stock operator v1.106.5 cannot be built with our Go. This file turns what the real v1.102.5 made into
// what the source of v1.106.5 makes of the same manifests, under the operator's own field managers.
const (
	newerRelease = "v1.106.5"

	stockManager, relayManager = "k8s-operator", "peerrelay-reconciler"
	egressGate                 = "tailscale.com/egress-services"
	accountKey                 = "_default.acme-account.key.pem"
	highEgressPort             = 29999
)

var pullSecrets = []corev1.LocalObjectReference{{Name: "mirror"}}

// upgradeStock needs the operator stopped. The proxies get images with a tag.
func (w *world) upgradeStock(tag string) {
	w.Helper()
	w.stockChart = must(stock.Chart(stocksource.Deploy(w.T, newerRelease), w.TempDir()))(w.T)
	w.installStockChart("operatorConfig.sharedACMEAccountKey=true", "imagePullSecrets[0].name=mirror")
	w.ok(w.stock.Scale(w.Context(), 0))
	w.eventually("using the new fields", func() error {
		_, err := w.run("kubectl", "apply", "--server-side", "--field-manager=newer", "-f", "testdata/newer.yaml")
		return err
	})

	editAsStock(w, kube.Services, "shop", "db", func(service *corev1.Service) {
		service.Finalizers = []string{"ingress.tailscale.com/service-pg-finalizer"}
	})
	w.createAsStock(kube.Secrets, "Secret", &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Name: "tailscale-acme-accounts", Labels: map[string]string{names.LabelManaged: "true"},
			Finalizers: []string{"tailscale.com/acme-account-protection"},
		},
		Data: map[string][]byte{accountKey: []byte("the account's key")},
	})
	for _, set := range list[appsv1.StatefulSet](w, kube.StatefulSets, cluster.ProxyNamespace, names.LabelManaged) {
		if set.Labels[names.LabelParentType] == names.ParentTypeGroup {
			w.upgradeGroup(set, tag)
		} else {
			w.upgradeStandalone(set, tag)
		}
	}
	w.moveEgressPort()
	w.addConnectorPort()
	w.eventually("rolling the Pods out", func() error {
		for _, pod := range list[corev1.Pod](w, kube.Pods, cluster.ProxyNamespace, names.LabelParent+"=egress") {
			w.openGate(pod)
		}
		return w.checkRollout()
	})
}

func (w *world) upgradeGroup(set *appsv1.StatefulSet, tag string) {
	group, pod := set.Name, &set.Spec.Template.Spec
	var secrets []string
	for ordinal := range *set.Spec.Replicas {
		state := fmt.Sprint(group, "-", ordinal)
		secrets = append(secrets, state+"-config", state)
		editAsStock(w, kube.Secrets, set.Namespace, state, func(secret *corev1.Secret) { secret.OwnerReferences = nil })
	}
	retag(pod, tag)
	if group != "api" {
		pod.Containers[0].Env = slices.DeleteFunc(pod.Containers[0].Env, func(variable corev1.EnvVar) bool {
			return variable.Name == "TS_DEBUG_ACME_FORCE_RENEWAL"
		})
	}
	switch group {
	case "egress":
		pod.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: egressGate}}
	case "ingress":
		secrets = append(secrets, "tailscale-acme-accounts")
		pod.Containers[0].Env = append(pod.Containers[0].Env,
			corev1.EnvVar{Name: "TS_ACME_ACCOUNT_SECRET_NAME", Value: "tailscale-acme-accounts"},
			corev1.EnvVar{Name: "TS_ACME_ACCOUNT_FIELD", Value: accountKey},
			corev1.EnvVar{Name: "TS_ENABLE_HEALTH_CHECK", Value: "true"})
		ready := &corev1.HTTPGetAction{Path: "/readyz", Port: intstr.FromInt(9002)}
		pod.Containers[0].ReadinessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: ready}}
	}
	editAsStock(w, kube.Roles, set.Namespace, group, func(role *rbacv1.Role) { role.Rules = proxyRules(secrets, "watch") })
	editAsStock(w, kube.ServiceAccounts, set.Namespace, group, func(account *corev1.ServiceAccount) {
		account.ImagePullSecrets = pullSecrets
	})

	// The policy is immutable, so the operator makes the StatefulSet again around its Pods.
	w.mustRun("kubectl", "delete", "statefulset", "-n", set.Namespace, group, "--cascade=orphan", "--wait=false")
	w.eventually("orphaning the Pods of "+group, func() error {
		if get[appsv1.StatefulSet](w, kube.StatefulSets, set.Namespace, group) != nil {
			return errors.New("the StatefulSet is still there")
		}
		return nil
	})
	set.ObjectMeta = metav1.ObjectMeta{Name: group, Labels: set.Labels, OwnerReferences: set.OwnerReferences}
	set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	w.createAsStock(kube.StatefulSets, "StatefulSet", set)
}

// upgradeStandalone gives a set the ServiceAccount of its own that replaces the chart's.
func (w *world) upgradeStandalone(set *appsv1.StatefulSet, tag string) {
	var secrets []string
	for ordinal := range *set.Spec.Replicas {
		secrets = append(secrets, fmt.Sprint(set.Name, "-", ordinal))
	}
	meta := metav1.ObjectMeta{Name: set.Name, Labels: set.Labels}
	w.createAsStock(kube.ServiceAccounts, "ServiceAccount", &corev1.ServiceAccount{ObjectMeta: meta, ImagePullSecrets: pullSecrets})
	w.createAsStock(kube.Roles, "Role", &rbacv1.Role{ObjectMeta: meta, Rules: proxyRules(secrets)})
	w.createAsStock(kube.RoleBindings, "RoleBinding", &rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: set.Name},
		Subjects:   []rbacv1.Subject{{Kind: "ServiceAccount", Name: set.Name, Namespace: set.Namespace}},
	})
	isRelay := set.Labels[names.LabelParentType] == kinds.PeerRelay.ParentType
	editAsStock(w, kube.StatefulSets, set.Namespace, set.Name, func(set *appsv1.StatefulSet) {
		pod := &set.Spec.Template.Spec
		retag(pod, tag)
		pod.ServiceAccountName, pod.DeprecatedServiceAccount = set.Name, ""
		if isRelay {
			pod.Containers[0].SecurityContext = &corev1.SecurityContext{Capabilities: &corev1.Capabilities{Add: []corev1.Capability{"NET_ADMIN"}}}
		}
	})
	if isRelay {
		editAsStock(w, kube.Services, set.Namespace, secrets[0], func(service *corev1.Service) {
			service.Spec.Ports[0].Port, service.Spec.Ports[0].TargetPort = 443, intstr.FromInt(443)
		})
	}
}

func retag(pod *corev1.PodSpec, tag string) {
	for _, containers := range [][]corev1.Container{pod.Containers, pod.InitContainers} {
		for i := range containers {
			repository, _, _ := strings.Cut(containers[i].Image, ":")
			containers[i].Image = repository + ":" + tag
		}
	}
}

func proxyRules(secrets []string, moreVerbs ...string) []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"secrets"}, ResourceNames: secrets, Verbs: append(moreVerbs, "get", "patch", "update")},
		{APIGroups: []string{""}, Resources: []string{"events"}, Verbs: []string{"create", "get", "patch"}},
	}
}

// moveEgressPort puts the one egress port at the top of the wider range.
func (w *world) moveEgressPort() {
	const selector = "tailscale.com/svc-type=egress"
	var former int32
	service := list[corev1.Service](w, kube.Services, cluster.ProxyNamespace, selector)[0]
	editAsStock(w, kube.Services, service.Namespace, service.Name, func(service *corev1.Service) {
		port := &service.Spec.Ports[slices.IndexFunc(service.Spec.Ports, func(port corev1.ServicePort) bool { return port.Port == 6379 })]
		former, port.TargetPort.IntVal = port.TargetPort.IntVal, highEgressPort
	})
	for _, slice := range list[discoveryv1.EndpointSlice](w, kube.EndpointSlices, cluster.ProxyNamespace, selector) {
		editAsStock(w, kube.EndpointSlices, slice.Namespace, slice.Name, func(slice *discoveryv1.EndpointSlice) {
			moved := slices.IndexFunc(slice.Ports, func(port discoveryv1.EndpointPort) bool { return *port.Port == former })
			*slice.Ports[moved].Port = highEgressPort
		})
	}
	editAsStock(w, kube.ConfigMaps, cluster.ProxyNamespace, "egress-egress-config", func(files *corev1.ConfigMap) {
		files.BinaryData["egress-services"] = bytes.ReplaceAll(files.BinaryData["egress-services"],
			fmt.Append(nil, `"matchPort":`, former), fmt.Append(nil, `"matchPort":`, highEgressPort))
	})
}

// addConnectorPort makes the NodePort Service of the Connector apps, which lacks one of the labels of its other objects.
func (w *world) addConnectorPort() {
	set := list[appsv1.StatefulSet](w, kube.StatefulSets, cluster.ProxyNamespace, names.LabelParent+"=apps")[0]
	delete(set.Labels, names.LabelParentNamespace)
	w.createAsStock(kube.Services, "Service", &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: "apps-0-nodeport", Labels: set.Labels},
		Spec: corev1.ServiceSpec{
			Type:     corev1.ServiceTypeNodePort,
			Selector: map[string]string{appsv1.StatefulSetPodNameLabel: set.Name + "-0"},
			Ports:    []corev1.ServicePort{{Name: "static-endpoint-port", Protocol: corev1.ProtocolUDP, Port: 50123, NodePort: 30107}},
		},
	})
	w.ok(w.plane.Apply(w.Context(), "{apiVersion: v1, kind: Node, metadata: {name: edge}}"))
	w.patch(corev1.SchemeGroupVersion.WithResource("nodes"), "", "edge",
		`{"status":{"addresses":[{"type":"ExternalIP","address":"192.0.2.2"}]}}`, "status")
}

// openGate ignores a failure, as the Pod may have gone.
func (w *world) openGate(pod *corev1.Pod) {
	_, _ = w.plane.Client.Resource(kube.Pods).Namespace(pod.Namespace).Patch(w.Context(), pod.Name, types.StrategicMergePatchType,
		[]byte(`{"status":{"conditions":[{"type":"`+egressGate+`","status":"True"}]}}`),
		metav1.PatchOptions{FieldManager: stockManager}, "status")
}

func (w *world) createAsStock(resource schema.GroupVersionResource, kind string, typed any) {
	w.Helper()
	object := &unstructured.Unstructured{Object: must(runtime.DefaultUnstructuredConverter.ToUnstructured(typed))(w.T)}
	object.SetGroupVersionKind(resource.GroupVersion().WithKind(kind))
	objects := w.plane.Client.Resource(resource).Namespace(cluster.ProxyNamespace)
	must(objects.Create(w.Context(), object, metav1.CreateOptions{FieldManager: stockManager}))(w.T)
}

// editAsStock applies a PeerRelay's objects and updates all others, as the operator does.
func editAsStock[T any](w *world, resource schema.GroupVersionResource, namespace, name string, edit func(*T)) {
	w.Helper()
	objects := w.plane.Client.Resource(resource).Namespace(namespace)
	w.eventually("editing "+name, func() (err error) {
		typed, object := get[T](w, resource, namespace, name), new(unstructured.Unstructured)
		edit(typed)
		w.ok(object.UnmarshalJSON(must(json.Marshal(typed))(w.T)))
		if object.GetLabels()[names.LabelParentType] == kinds.PeerRelay.ParentType {
			object.SetManagedFields(nil)
			_, err = objects.Apply(w.Context(), name, object, metav1.ApplyOptions{FieldManager: relayManager, Force: true})
		} else {
			_, err = objects.Update(w.Context(), object, metav1.UpdateOptions{FieldManager: stockManager})
		}
		return err
	})
}
