package binder_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/internal/webhook/webhooktest"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/binder"
)

var (
	epoch      = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	controller = binder.New(settings.Default(), func() time.Time { return epoch }, soundTailnet{}, nil)
)

// stored adds the metadata that the API server and Metacontroller would.
func stored(meta *metav1.ObjectMeta, ownerKind, ownerName string, ownerUID types.UID) {
	meta.UID, meta.ResourceVersion, meta.Generation, meta.CreationTimestamp = ownerUID, "123456", 1, metav1.NewTime(epoch)
	meta.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: "networking.k8s.io/v1", Kind: ownerKind, Name: ownerName, UID: ownerUID, Controller: new(true), BlockOwnerDeletion: new(true),
	}}
	meta.ManagedFields = []metav1.ManagedFieldsEntry{{
		Manager: "metacontroller", Operation: "Apply", APIVersion: "tailsyncer.dev/v1alpha1", Time: &metav1.Time{Time: epoch}, FieldsType: "FieldsV1",
		FieldsV1: &metav1.FieldsV1{Raw: []byte(`{"f:metadata":{"f:annotations":{"f:metacontroller.k8s.io/decorator-controller":{}},` +
			`"f:labels":{"f:tailsyncer.dev/binder":{}},"f:ownerReferences":{"k:{\"uid\":\"` + string(ownerUID) + `\"}":{}}},"f:spec":{}}`)},
	}}
}

// exposure is the i-th oldest claim. Each thousand has a namespace.
func exposure(i int, group string) *v1alpha1.Exposure {
	name := fmt.Sprintf("app-%05d", i)
	claim := &v1alpha1.Exposure{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "Exposure"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: fmt.Sprintf("team-%d", i/1000), Name: name,
			Labels:      map[string]string{"tailsyncer.dev/binder": "tailsyncer"},
			Annotations: map[string]string{"metacontroller.k8s.io/decorator-controller": "tailsyncer-ingress"},
		},
		Spec: v1alpha1.ExposureSpec{
			ProxyGroup: group, Since: metav1.NewTime(epoch.Add(time.Duration(i) * time.Second)),
			Offer: &v1alpha1.Offer{Hostname: name, Tags: []string{"tag:k8s"}, Web: &v1alpha1.Web{
				HTTPS: true, Routes: []v1alpha1.Route{{Mount: "/", Host: "10.96.100.100", Number: 8080}},
			}},
		},
	}
	stored(&claim.ObjectMeta, "Ingress", name, types.UID(fmt.Sprintf("%036d", i)))
	return claim
}

// group returns a ProxyGroup whose replicas report these suffixes and advertise these names.
func group(name string, advertised []string, suffixes ...string) []webhooktest.Object {
	objects := []webhooktest.Object{&tailscale.ProxyGroup{
		TypeMeta:   webhook.TypeMeta(tailscale.GroupVersion("tailscale.com"), "ProxyGroup"),
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       tailscale.ProxyGroupSpec{Type: tailscale.TypeIngress},
	}}
	prefs, _ := json.Marshal(map[string]any{"AdvertiseServices": advertised})
	for i, suffix := range suffixes {
		meta := metav1.ObjectMeta{Namespace: "tailscale", Name: fmt.Sprintf("%s-%d", name, i), UID: "pod"}
		objects = append(objects,
			&corev1.Pod{TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Pod"), ObjectMeta: meta},
			&corev1.Secret{TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Secret"), ObjectMeta: meta, Data: map[string][]byte{
				"pod_uid": []byte("pod"), "device_fqdn": []byte(meta.Name + "." + suffix), "_current-profile": []byte("profile-1"), "profile-1": prefs,
			}})
	}
	return objects
}

func request(related []webhooktest.Object, children []*v1alpha1.VIPService) webhooktest.Request {
	request := webhooktest.Request{Related: related, Parent: &v1alpha1.Binder{
		TypeMeta:   webhook.TypeMeta(v1alpha1.GroupVersion, "Binder"),
		ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.BinderName, UID: "binder"},
		Spec:       v1alpha1.BinderSpec{OperatorID: "us"},
	}}
	for _, child := range children {
		request.Children = append(request.Children, child)
	}
	return request
}

func bind(tb testing.TB, related []webhooktest.Object, children []*v1alpha1.VIPService) []*v1alpha1.VIPService {
	return webhooktest.Call[v1alpha1.BinderStatus, v1alpha1.VIPService](tb, controller, webhook.Sync, request(related, children)).Children
}

func TestFullGroupRefusesOnlyTheNewest(t *testing.T) {
	const claims, fit = 6500, 5000
	related := group("edge", nil, "example.ts.net")
	for i := range claims {
		related = append(related, exposure(i, "edge"))
	}
	services := bind(t, related, nil)
	for i, service := range services {
		problem := service.Report().Problem
		refused := problem != nil && problem.Reason == reasons.GroupFull && service.Spec.FQDN == ""
		if (i < fit && problem != nil) || (i == claims-1 && !refused) {
			t.Fatalf("claim %d: %v", i, problem)
		}
	}

	// The oldest claim now grows. It must not push another out, nor stop serving.
	grown := related[3].(*v1alpha1.Exposure).Spec.Offer.Web
	grown.Routes = append(grown.Routes, v1alpha1.Route{Mount: "/" + strings.Repeat("x", 400), Host: "10.0.0.1", Number: 80})
	oldest := bind(t, related, services)[0]
	if problem := oldest.Report().Problem; problem == nil || oldest.Spec.FQDN == "" || len(oldest.Spec.Offer.Web.Routes) != 1 {
		t.Errorf("a change that does not fit gave %+v, %v", oldest.Spec, problem)
	}
}

func TestOneCorruptReplicaRenamesNothing(t *testing.T) {
	claim := exposure(0, "edge")
	services := bind(t, append(group("edge", nil, "example.ts.net", "example.ts.net"), claim), nil)
	if got := bind(t, append(group("edge", nil, "corrupt.invalid", "example.ts.net"), claim), services)[0].Spec.FQDN; got != "app-00000.example.ts.net" {
		t.Errorf("one replica changed the name to %s", got)
	}
	if got := bind(t, append(group("edge", nil, "new.ts.net", "new.ts.net"), claim), services)[0].Spec.FQDN; got != "app-00000.new.ts.net" {
		t.Errorf("after the tailnet was renamed, the name is %s", got)
	}
}

func TestRefusalsOnOneHostnameAreBounded(t *testing.T) {
	related := group("edge", nil, "example.ts.net")
	for i := range 1001 {
		claim := exposure(i, "edge")
		claim.Spec.Offer.Hostname = "web"
		related = append(related, claim)
	}
	service := bind(t, related, nil)[0]
	refused := service.Report().Refused
	if _, told := refused[exposure(1000, "edge").OwnerReferences[0].UID]; !told || len(refused) != 9 || service.Spec.Holder.Name != "app-00000" {
		t.Errorf("%s holds the name, and %d are refused; another namespace was told: %v", service.Spec.Holder, len(refused), told)
	}
}

func TestSameInputSameBytes(t *testing.T) {
	related := group("edge", nil, "example.ts.net")
	for i := range 30 {
		claim := exposure(i*500, "edge")
		claim.Spec.Since, claim.Spec.Offer.Hostname = metav1.NewTime(epoch), fmt.Sprint("shared-", i%4)
		related = append(related, claim)
	}
	body := request(related, nil).Body(t)
	first, _ := controller.Call(t.Context(), webhook.Sync, body)
	for range 20 { // Go's maps give each call another order.
		if again, _ := controller.Call(t.Context(), webhook.Sync, body); len(first) == 0 || string(again) != string(first) {
			t.Fatalf("got\n%s\nthen\n%s", first, again)
		}
	}
}

// BenchmarkSync measures a call, decoding and encoding included, that finds one
// new claim among served names. There is a group for every 5,000.
func BenchmarkSync(b *testing.B) {
	for _, size := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			var related []webhooktest.Object
			advertised := map[string][]string{}
			for i := range size {
				claim := exposure(i, fmt.Sprint("edge", i/5000))
				related = append(related, claim)
				advertised[claim.Spec.ProxyGroup] = append(advertised[claim.Spec.ProxyGroup], "svc:"+claim.Name)
			}
			for name, services := range advertised {
				related = append(related, group(name, services, "example.ts.net", "example.ts.net")...)
			}
			services := bind(b, related, nil)[1:]
			for _, service := range services {
				stored(&service.ObjectMeta, "Binder", v1alpha1.BinderName, service.Spec.Holder.UID)
				service.ManagedFields = append(service.ManagedFields, service.ManagedFields...)
				service.Status.Owner, service.Status.OperatorID, service.Status.Applied = service.Spec.Holder.String(), "us", "0123456789ab"
				service.Status.Addresses = []string{"100.100.100.100", "fd7a:115c:a1e0::1234"}
				service.Status.Certificate = &v1alpha1.Certificate{State: v1alpha1.CertificateIssued, NotAfter: &metav1.Time{Time: epoch}}
				service.Status.Conditions = []metav1.Condition{{Type: "Ready", Status: "True", Reason: "Serving", LastTransitionTime: metav1.NewTime(epoch)}}
			}
			body := request(related, services).Body(b)

			b.ReportAllocs()
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				if _, err := controller.Call(b.Context(), webhook.Sync, body); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

type soundTailnet struct{}

func (soundTailnet) DefaultHealth() tailnet.Health { return tailnet.Health{} }

func (soundTailnet) DefaultLacksServices(context.Context) bool { return false }
