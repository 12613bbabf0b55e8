// Package workloads stands in for the controllers of StatefulSets, Deployments and ReplicaSets: it makes and
// deletes Pods, and writes status. As in a cluster, a Pod that the server refuses shows only by its absence.
package workloads

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// Controller runs every StatefulSet and Deployment of a server.
type Controller struct {
	server *apiserver.Server
	// dirty says that a Pod or a StatefulSet has changed since the last step.
	dirty bool
	// revisions remembers template hashes by UID and generation.
	revisions map[string]string
	// templates remembers each revision, for the Pods below a partition.
	templates map[string]apiserver.Fields
}

// New returns a controller for the server's workloads.
func New(server *apiserver.Server) *Controller {
	controller := &Controller{server: server, revisions: map[string]string{}, templates: map[string]apiserver.Fields{}}
	server.Watch(func(change apiserver.Change) {
		resource := change.Latest().Resource
		controller.dirty = controller.dirty || resource == apiserver.Pods || resource == apiserver.StatefulSets
	})
	return controller
}

// Step takes each workload one step towards its spec.
func (c *Controller) Step() {
	c.stepStatefulSets()
	for _, deployment := range c.server.Find(apiserver.Deployments.Any()) {
		if !deployment.Terminating() {
			stepDeployment(c.server, deployment)
		}
	}
}

// stepStatefulSets creates and deletes Pods in order, and replaces outdated ones one at a time.
func (c *Controller) stepStatefulSets() {
	if !c.dirty {
		return
	}
	c.dirty = false
	for _, object := range c.server.Find(apiserver.StatefulSets.Any()) {
		set := c.observe(object)
		set.writeStatus()
		if !object.Terminating() && set.scaleUp() && set.scaleDown() {
			set.roll()
		}
	}
}

type statefulSet struct {
	*apiserver.Object
	server   *apiserver.Server
	replicas int
	ordered  bool
	revision string
	// partition is the first ordinal that gets the latest revision.
	partition int
	templates map[string]apiserver.Fields
	pods      map[int]*apiserver.Object
}

func (c *Controller) observe(object *apiserver.Object) *statefulSet {
	set := &statefulSet{
		Object:   object,
		server:   c.server,
		replicas: int(object.Field("spec", "replicas").(int64)),
		ordered:  object.Field("spec", "podManagementPolicy") == string(appsv1.OrderedReadyPodManagement),
		revision: c.revision(object),
		pods:     map[int]*apiserver.Object{},
	}
	partition, _ := object.Field("spec", "updateStrategy", "rollingUpdate", "partition").(int64)
	set.partition, set.templates = int(partition), c.templates
	c.templates[set.revision], _ = object.Field("spec", "template").(apiserver.Fields)
	for _, pod := range c.server.Find(apiserver.Pods.OwnedBy(object.UID)) {
		if ordinal, err := strconv.Atoi(pod.Labels[appsv1.PodIndexLabel]); err == nil {
			set.pods[ordinal] = pod
		}
	}
	return set
}

func (c *Controller) revision(set *apiserver.Object) string {
	key := fmt.Sprint(set.UID, "/", set.Generation)
	if c.revisions[key] == "" {
		hash := fnv.New32a()
		_ = json.MarshalWrite(hash, set.Field("spec", "template"), json.Deterministic(true)) // It came from JSON.
		c.revisions[key] = fmt.Sprintf("%s-%08x", set.Name, hash.Sum32())
	}
	return c.revisions[key]
}

// scaleUp reports whether the controller may go on to its next task.
func (s *statefulSet) scaleUp() bool {
	for ordinal := range s.replicas {
		if s.pods[ordinal] == nil {
			s.createPod(ordinal)
		}
		if s.ordered && !s.pods[ordinal].PodReady() {
			return false
		}
	}
	return true
}

// scaleDown reports whether the controller may go on to its next task.
func (s *statefulSet) scaleDown() bool {
	for _, ordinal := range slices.Backward(slices.Sorted(maps.Keys(s.pods))) {
		if ordinal >= s.replicas {
			s.deletePod(ordinal)
			if s.ordered {
				return false
			}
		}
	}
	return true
}

func (s *statefulSet) roll() {
	if s.Field("spec", "updateStrategy", "type") == string(appsv1.OnDeleteStatefulSetStrategyType) {
		return
	}
	for ordinal := s.replicas - 1; ordinal >= s.partition; ordinal-- {
		pod := s.pods[ordinal]
		if pod != nil && !s.upToDate(pod) {
			s.deletePod(ordinal)
			return
		}
		if !pod.PodReady() {
			return
		}
	}
}

func (s *statefulSet) createPod(ordinal int) {
	revision := s.revision
	if current, _ := s.Field("status", "currentRevision").(string); ordinal < s.partition && s.templates[current] != nil {
		revision = current
	}
	pod, err := newPod(s.Object, fmt.Sprintf("%s-%d", s.Name, ordinal), s.templates[revision])
	if err != nil {
		return
	}
	pod.Labels[appsv1.StatefulSetRevisionLabel] = revision
	pod.Labels[appsv1.StatefulSetPodNameLabel] = pod.Name
	pod.Labels[appsv1.PodIndexLabel] = strconv.Itoa(ordinal)

	if orphan := s.server.Get(pod.Key()); orphan != nil && orphan.Controller() == nil && !orphan.Terminating() {
		adopted := orphan.Draft()
		adopted.OwnerReferences = append(adopted.OwnerReferences, s.ControllerReference())
		_, _ = s.server.Update(adopted)
		return
	}
	_, _ = s.server.Create(pod)
}

func (s *statefulSet) deletePod(ordinal int) {
	_ = s.server.Delete(s.pods[ordinal].Key(), metav1.DeleteOptions{})
}

func (s *statefulSet) writeStatus() {
	status := appsv1.StatefulSetStatus{ObservedGeneration: s.Generation, Replicas: int32(len(s.pods)), UpdateRevision: s.revision}
	status.CurrentRevision, _ = s.Field("status", "currentRevision").(string)
	for _, pod := range s.pods {
		if pod.PodReady() {
			status.ReadyReplicas++
			status.AvailableReplicas++
		}
		if s.upToDate(pod) && !pod.Terminating() {
			status.UpdatedReplicas++
		}
	}
	if status.CurrentRevision == "" || status.UpdatedReplicas == status.Replicas && status.ReadyReplicas == status.Replicas {
		status.CurrentRevision = s.revision
	}
	for _, pod := range s.pods {
		if pod.Labels[appsv1.StatefulSetRevisionLabel] == status.CurrentRevision && !pod.Terminating() {
			status.CurrentReplicas++
		}
	}
	setStatus(s.server, s.Object, &status)
}

func (s *statefulSet) upToDate(pod *apiserver.Object) bool {
	return pod.Labels[appsv1.StatefulSetRevisionLabel] == s.revision
}

func newPod(owner *apiserver.Object, name string, template apiserver.Fields) (*apiserver.Object, error) {
	pod, err := apiserver.NewObject(apiserver.Pods, template)
	if err == nil {
		pod.Namespace, pod.Name, pod.OwnerReferences = owner.Namespace, name, []metav1.OwnerReference{owner.ControllerReference()}
	}
	return pod, err
}

func setStatus(server *apiserver.Server, workload *apiserver.Object, status any) {
	draft := workload.Draft()
	draft.Body["status"] = apiserver.Encode(status)
	_, _ = server.UpdateStatus(draft) // The workload was just read, so the write cannot conflict.
}

// maxPods keeps a mistyped spec.replicas from exhausting memory.
const maxPods = 100

// stepDeployment has the Deployment own its Pods directly, and deletes outdated ones once the new ones are ready.
func stepDeployment(server *apiserver.Server, deployment *apiserver.Object) {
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
	setStatus(server, deployment, &status)
}

func podNames(deployment *apiserver.Object) (pods []string) {
	template, _ := json.Marshal(deployment.Field("spec", "template"), json.Deterministic(true)) // It came from JSON.
	for i := range min(deployment.Field("spec", "replicas").(int64), maxPods) {
		pods = append(pods, fmt.Sprintf("%s-%s-%d", deployment.Name, names.Digest(8, string(template)), i))
	}
	return pods
}

// ensurePod returns nil for a Pod that the server refuses.
func ensurePod(server *apiserver.Server, deployment *apiserver.Object, name string) *apiserver.Object {
	if pod := server.Get(apiserver.Pods.Key(deployment.Namespace, name)); pod != nil {
		return pod
	}
	template, _ := deployment.Field("spec", "template").(apiserver.Fields)
	pod, err := newPod(deployment, name, template)
	if err != nil {
		return nil
	}
	created, _ := server.Create(pod)
	return created
}
