//go:build linux

// Package kubelet is the scheduler, kubelet and container runtime of a one-node
// test cluster. It runs each Pod from its spec, as processes in namespaces of
// their own. A Pod that asks for something that it can't do stays Pending, and
// its log says why.
package kubelet

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/tailsyncer/tailsyncer/test/internal/podnet"
)

// NodeName is the name of the cluster's one Node.
const NodeName = "node"

// Image stands in for a container image. Its files are the host's /usr, with
// [Kubelet.Programs] as /usr/local/bin.
type Image struct {
	Entrypoint []string
	Env        []string
	// Files are further files of the host, by their path in the image.
	Files map[string]string
}

// Kubelet runs every Pod of a cluster.
type Kubelet struct {
	Client  kubernetes.Interface
	Network *podnet.Network
	Images  map[string]Image
	// Programs is the directory that holds the images' programs.
	Programs string
	// TrustedRoots, in PEM, are the images' certificate authorities.
	TrustedRoots []byte
	// Directory holds the Pods' volumes, and LogDirectory a log for each Pod name.
	Directory, LogDirectory string

	secrets    corelisters.SecretLister
	configMaps corelisters.ConfigMapLister
	// apiServer is the ClusterIP of the Service default/kubernetes.
	apiServer string

	held    sync.Map
	mu      sync.Mutex
	workers map[types.UID]*worker
}

// Start registers the Node, and runs Pods until ctx ends. The program must have
// called [BecomeContainer].
func (k *Kubelet) Start(ctx context.Context) error {
	if err := k.register(ctx); err != nil {
		return fmt.Errorf("registering the Node: %w", err)
	}
	k.workers = map[types.UID]*worker{}
	factory := informers.NewSharedInformerFactory(k.Client, 0)
	k.secrets, k.configMaps = factory.Core().V1().Secrets().Lister(), factory.Core().V1().ConfigMaps().Lister()
	_, err := factory.Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(pod any) { k.observe(ctx, pod.(*corev1.Pod)) },
		UpdateFunc: func(_, pod any) { k.observe(ctx, pod.(*corev1.Pod)) },
		DeleteFunc: k.forget,
	})
	factory.Start(ctx.Done())
	return err
}

func (k *Kubelet) register(ctx context.Context) error {
	service, err := k.Client.CoreV1().Services("default").Get(ctx, "kubernetes", metav1.GetOptions{})
	if err != nil {
		return err
	}
	k.apiServer = service.Spec.ClusterIP
	_, err = k.Client.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: NodeName, Labels: map[string]string{corev1.LabelHostname: NodeName}},
		Status: corev1.NodeStatus{
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeExternalIP, Address: podnet.NodeIPv4.String()}},
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}, metav1.CreateOptions{})
	return err
}

func (k *Kubelet) observe(ctx context.Context, pod *corev1.Pod) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.workers[pod.UID] == nil {
		k.workers[pod.UID] = k.startWorker(ctx, pod)
	}
	k.workers[pod.UID].observe(pod)
}

// forget kills what is left of a Pod that was deleted by force.
func (k *Kubelet) forget(object any) {
	if unknown, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = unknown.Obj
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	uid := object.(*corev1.Pod).UID
	if worker := k.workers[uid]; worker != nil {
		worker.abandon()
		delete(k.workers, uid)
	}
}

// Crash kills a Pod's first container without warning. It is then started again.
func (k *Kubelet) Crash(pod *corev1.Pod) error {
	return k.CrashContainer(pod, pod.Spec.Containers[0].Name)
}

// CrashContainer is Crash for any container or sidecar.
func (k *Kubelet) CrashContainer(pod *corev1.Pod, container string) error {
	process, err := k.process(pod, container)
	if err != nil {
		return err
	}
	return process.Kill()
}

// ReadProc returns a file, such as "status", from /proc/<pid> of a Pod's first container.
func (k *Kubelet) ReadProc(pod *corev1.Pod, file string) (string, error) {
	process, err := k.process(pod, pod.Spec.Containers[0].Name)
	if err != nil {
		return "", err
	}
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", process.Pid, file))
	return string(content), err
}

func (k *Kubelet) process(pod *corev1.Pod, container string) (*os.Process, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if worker := k.workers[pod.UID]; worker != nil && worker.runners[container] != nil {
		if process := worker.runners[container].process.Load(); process != nil {
			return process, nil
		}
	}
	return nil, fmt.Errorf("the Pod %s has no running container %s", pod.Name, container)
}

// HoldVolumes keeps the files of the Pods with a name as they are until release
// is called, as a real kubelet may for a minute.
func (k *Kubelet) HoldVolumes(podName string) (release func()) {
	k.held.Store(podName, true)
	return func() { k.held.Delete(podName) }
}

func (k *Kubelet) openLog(pod *corev1.Pod) (*os.File, error) {
	path := filepath.Join(k.LogDirectory, "pod-"+pod.Namespace+"-"+pod.Name+".log")
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
}
