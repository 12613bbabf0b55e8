// Package statefulset stands in for the StatefulSet controller: it creates and
// deletes Pods in order, replaces outdated ones one at a time, and writes status.
package statefulset

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// Controller runs every StatefulSet of a server.
type Controller struct {
	server *apiserver.Server
	dirty  bool
	// revisions remembers template hashes by UID and generation.
	revisions map[string]string
	// templates remembers each revision, for the Pods below a partition.
	templates map[string]apiserver.Fields
}

// New returns a controller for the server's StatefulSets.
func New(server *apiserver.Server) *Controller {
	controller := &Controller{server: server, revisions: map[string]string{}, templates: map[string]apiserver.Fields{}}
	server.Watch(func(change apiserver.Change) {
		resource := change.Latest().Resource
		controller.dirty = controller.dirty || resource == apiserver.Pods || resource == apiserver.StatefulSets
	})
	return controller
}

// Step takes each StatefulSet one step towards its spec. As in a cluster, a
// Pod that the server refuses shows only by its absence.
func (c *Controller) Step() {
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
	pod, err := apiserver.NewObject(apiserver.Pods, s.templates[revision])
	if err != nil {
		return
	}
	pod.Namespace, pod.Name = s.Namespace, fmt.Sprintf("%s-%d", s.Name, ordinal)
	pod.OwnerReferences = []metav1.OwnerReference{s.ControllerReference()}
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
	draft := s.Draft()
	draft.Body["status"] = apiserver.Encode(&status)
	_, _ = s.server.UpdateStatus(draft)
}

func (s *statefulSet) upToDate(pod *apiserver.Object) bool {
	return pod.Labels[appsv1.StatefulSetRevisionLabel] == s.revision
}
