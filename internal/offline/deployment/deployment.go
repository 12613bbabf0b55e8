// Package deployment stands in for the Deployment and ReplicaSet controllers. A
// Deployment owns its Pods directly, and outdated ones go once the new ones are ready.
package deployment

import (
	"encoding/json"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// maxPods keeps a mistyped spec.replicas from exhausting memory.
const maxPods = 100

// Step takes each Deployment of a server one step towards its spec.
func Step(server *apiserver.Server) {
	for _, deployment := range server.Find(apiserver.Deployments.Any()) {
		if !deployment.Terminating() {
			step(server, deployment)
		}
	}
}

func step(server *apiserver.Server, deployment *apiserver.Object) {
	wanted := podNames(deployment)
	rolledOut := true
	for _, name := range wanted {
		rolledOut = ensurePod(server, deployment, name).PodReady() && rolledOut
	}

	status := appsv1.DeploymentStatus{ObservedGeneration: deployment.Generation}
	for _, pod := range server.Find(apiserver.Pods.OwnedBy(deployment.UID)) {
		if rolledOut && !slices.Contains(wanted, pod.Name) {
			_ = server.Delete(pod.Key(), metav1.DeleteOptions{})
			continue
		}
		status.Replicas++
		if pod.PodReady() {
			status.ReadyReplicas++
		}
	}
	draft := deployment.Draft()
	draft.Body["status"] = apiserver.Encode(&status)
	_, _ = server.UpdateStatus(draft)
}

func podNames(deployment *apiserver.Object) (pods []string) {
	template, _ := json.Marshal(deployment.Field("spec", "template")) // It came from JSON.
	for i := range min(deployment.Field("spec", "replicas").(int64), maxPods) {
		pods = append(pods, fmt.Sprintf("%s-%s-%d", deployment.Name, names.Digest(8, string(template)), i))
	}
	return pods
}

// ensurePod returns nil for a Pod that the server refuses, which shows only by its absence.
func ensurePod(server *apiserver.Server, deployment *apiserver.Object, name string) *apiserver.Object {
	if pod := server.Get(apiserver.Pods.Key(deployment.Namespace, name)); pod != nil {
		return pod
	}
	template, _ := deployment.Field("spec", "template").(apiserver.Fields)
	pod, err := apiserver.NewObject(apiserver.Pods, template)
	if err != nil {
		return nil
	}
	pod.Namespace, pod.Name = deployment.Namespace, name
	pod.OwnerReferences = []metav1.OwnerReference{deployment.ControllerReference()}
	created, _ := server.Create(pod)
	return created
}
