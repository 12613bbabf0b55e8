package admission

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// Name is the name of the MutatingWebhookConfiguration.
	Name = "tailsyncer"
	// Timeout is the longest that a write waits for a webhook that does not answer.
	Timeout = 2 * time.Second
	// servicePort leads to the webhook in the syncer's Service.
	servicePort = 443
)

// Configurations is the resource that registers a webhook.
var Configurations = registrationv1.SchemeGroupVersion.WithResource("mutatingwebhookconfigurations")

// controllerObject is the admission controller's own manifest, which says how Metacontroller reaches the syncer.
type controllerObject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		EndpointConfigs []endpoint `json:"endpointConfigs"`
	} `json:"spec"`
}

type endpoint struct {
	Host     string `json:"host"`
	CABundle struct {
		SecretRef struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
			Key       string `json:"key"`
		} `json:"secretRef"`
	} `json:"caBundle"`
}

func (c *controllerObject) endpoint() endpoint {
	if len(c.Spec.EndpointConfigs) == 0 {
		return endpoint{}
	}
	return c.Spec.EndpointConfigs[0]
}

type related struct {
	Secrets webhook.Set[corev1.Secret] `json:"Secret.v1"`
}

// NewController returns the controller that registers the webhook. Its parent is its own
// DecoratorController. So the API server calls the host that Metacontroller calls, and trusts
// the same certificates, also after a rotation; and the registration goes when the controller does.
func NewController(config settings.Settings) webhook.Controller {
	return webhook.Hooks[controllerObject, webhook.None, related]{
		Name:   "admission",
		Style:  webhook.Decorator,
		Parent: kinds.DecoratorController.GroupVersion.WithKind(kinds.DecoratorController.Name),
		Customize: func(parent *controllerObject) []webhook.Rule {
			secret := parent.endpoint().CABundle.SecretRef
			if secret.Name == "" {
				return nil
			}
			return []webhook.Rule{webhook.Named(corev1.SchemeGroupVersion.WithResource("secrets"), secret.Name).In(secret.Namespace)}
		},
		Sync: func(_ context.Context, request *webhook.Request[controllerObject, webhook.None, related]) (response webhook.Response) {
			syncer := request.Parent.endpoint()
			reference := syncer.CABundle.SecretRef
			if secret := request.Related.Secrets.Get(reference.Namespace, reference.Name); secret != nil && config.AdmissionPort != 0 {
				client := clientConfig(syncer.Host, config.AdmissionPort)
				client.CABundle = secret.Data[reference.Key]
				response.Children = append(response.Children, configuration(client, config))
			}
			return response
		},
	}
}

// clientConfig leads to the syncer's Service, or to the port itself if the syncer runs outside the cluster.
func clientConfig(hooksHost string, port int) registrationv1.WebhookClientConfig {
	host := (&url.URL{Host: hooksHost}).Hostname()
	if labels := strings.Split(host, "."); len(labels) >= 3 && labels[2] == "svc" {
		return registrationv1.WebhookClientConfig{Service: &registrationv1.ServiceReference{
			Name: labels[0], Namespace: labels[1], Port: new(int32(servicePort)), Path: new(path),
		}}
	}
	return registrationv1.WebhookClientConfig{URL: new("https://" + net.JoinHostPort(host, strconv.Itoa(port)) + path)}
}

func configuration(client registrationv1.WebhookClientConfig, config settings.Settings) *registrationv1.MutatingWebhookConfiguration {
	return &registrationv1.MutatingWebhookConfiguration{
		TypeMeta:   webhook.TypeMeta(registrationv1.SchemeGroupVersion, "MutatingWebhookConfiguration"),
		ObjectMeta: metav1.ObjectMeta{Name: Name, Labels: map[string]string{"app.kubernetes.io/name": "tailsyncer"}},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name:         "services.tailsyncer.dev",
			ClientConfig: client,
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create, registrationv1.Update},
				Rule:       registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"services"}},
			}},
			MatchConditions:         []registrationv1.MatchCondition{{Name: "may-need-a-change", Expression: mayNeedAChange(config)}},
			FailurePolicy:           new(registrationv1.Ignore),
			TimeoutSeconds:          new(int32(Timeout.Seconds())),
			SideEffects:             new(registrationv1.SideEffectClassNone),
			ReinvocationPolicy:      new(registrationv1.IfNeededReinvocationPolicy),
			AdmissionReviewVersions: []string{"v1"},
		}},
	}
}

// mayNeedAChange is a CEL expression that holds for every Service for which Changes returns any. The
// API server evaluates it itself, so no other Service waits for the syncer, or is sent to it.
func mayNeedAChange(config settings.Settings) string {
	noClassMeans := ""
	if config.DefaultLoadBalancer {
		noClassMeans = asks.LoadBalancerClass
	}
	egress := fmt.Sprintf(`[%q, %q, %q].exists(key, object.metadata.?annotations[?key].hasValue()) && `+
		`(object.spec.type != "ExternalName" || object.metadata.?annotations[?%q].orValue("") != object.spec.?externalName.orValue(""))`,
		names.AnnotationTailnetFQDN, names.AnnotationTailnetIP, names.AnnotationOldTailnetIP, names.AnnotationExternalName)
	nodePorts := fmt.Sprintf(`object.spec.?allocateLoadBalancerNodePorts.orValue(false) && `+
		`object.spec.?loadBalancerClass.orValue(%q) == %q && !object.spec.?ports.orValue([]).exists(port, has(port.nodePort))`,
		noClassMeans, asks.LoadBalancerClass)
	return egress + " || " + nodePorts
}
