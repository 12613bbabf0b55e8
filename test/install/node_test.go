//go:build e2e

package install

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// container is a Pod's one container as a local process. Its arguments and
// variables are the Pod's, with mount paths and ports moved to local ones.
type container struct {
	*cluster.Process
	pod   *corev1.Pod
	ports map[string]string
}

// pods waits for the Pods of a component, which exist only once admission has let them in.
func (s *site) pods(t *testing.T, component string, count int) []*corev1.Pod {
	t.Helper()
	var pods []*corev1.Pod
	eventually(t, func() error {
		pods = list[corev1.Pod](t, s, podResource, s.namespace, "app.kubernetes.io/component="+component)
		return expect("Pods of "+component, len(pods), count)
	})
	return pods
}

func (s *site) newContainer(t *testing.T, pod *corev1.Pod) *container {
	t.Helper()
	spec := pod.Spec.Containers[0]
	c := &container{
		Process: &cluster.Process{Name: pod.Name, Dir: s.Dir, Path: s.syncer},
		pod:     pod,
		ports:   map[string]string{},
	}
	var moves []string
	for _, port := range spec.Ports {
		c.ports[port.Name] = cluster.FreeAddress()
		moves = append(moves, "=:"+strconv.Itoa(int(port.ContainerPort)), "="+c.ports[port.Name])
	}
	for _, mount := range spec.VolumeMounts {
		moves = append(moves, "="+mount.MountPath+"/", "="+c.local(mount.MountPath)+"/")
	}
	move := strings.NewReplacer(moves...)
	for _, arg := range spec.Args {
		c.Args = append(c.Args, move.Replace(arg))
	}
	for _, variable := range spec.Env {
		if variable.ValueFrom != nil {
			variable.Value = strconv.FormatInt(spec.Resources.Limits.Memory().Value(), 10)
		}
		c.Env = append(c.Env, move.Replace(variable.Name+"="+variable.Value))
	}
	// Neither the default path of the identity token nor the real API is within reach.
	c.Env = append(c.Env,
		"TAILSYNCER_IDENTITY_TOKEN_FILE="+c.local("/var/run/secrets/tailscale/serviceaccount/token"),
		"OPERATOR_LOGIN_SERVER="+s.api.URL)
	if probe := spec.ReadinessProbe; probe != nil {
		c.Ready = func(ctx context.Context) error { return c.probe(ctx, probe) }
	}
	return c
}

func (c *container) local(path string) string { return filepath.Join(c.Dir, c.Name, path) }

func (c *container) probe(ctx context.Context, probe *corev1.Probe) error {
	_, err := c.get(ctx, probe.HTTPGet.Port.String(), probe.HTTPGet.Path)
	return err
}

func (c *container) get(ctx context.Context, port, path string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+c.ports[port]+path, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body), expect("status of "+path, response.StatusCode, http.StatusOK)
}

// refreshVolumes does for every syncer what the kubelet does once a minute.
func (s *site) refreshVolumes(t *testing.T) {
	t.Helper()
	for _, c := range s.replicas {
		for _, mount := range c.pod.Spec.Containers[0].VolumeMounts {
			for name, content := range s.volumeFiles(t, c.pod, mount.Name) {
				file := c.local(filepath.Join(mount.MountPath, name))
				cluster.Must(t, os.MkdirAll(filepath.Dir(file), 0o700))
				cluster.Must(t, os.WriteFile(file+".new", content, 0o600))
				cluster.Must(t, os.Rename(file+".new", file))
			}
		}
	}
}

func (s *site) volumeFiles(t *testing.T, pod *corev1.Pod, name string) map[string][]byte {
	for _, volume := range pod.Spec.Volumes {
		switch {
		case volume.Name != name:
		case volume.Secret != nil:
			secret, err := kube.Get[corev1.Secret](t.Context(), s.Client, secretResource, pod.Namespace, volume.Secret.SecretName)
			cluster.Must(t, err)
			if secret == nil && volume.Secret.Optional == nil {
				t.Fatalf("%s could not start without the Secret %s", pod.Name, volume.Secret.SecretName)
			}
			return cmp.Or(secret, &corev1.Secret{}).Data
		case volume.Projected.Sources[0].ServiceAccountToken.Audience != "":
			source := volume.Projected.Sources[0].ServiceAccountToken
			token := s.kubectl(t, "-n", pod.Namespace, "create", "token", pod.Spec.ServiceAccountName, "--audience", source.Audience)
			return map[string][]byte{source.Path: []byte(token)}
		}
	}
	t.Fatalf("%s mounts %s, which is neither a Secret nor a token for another audience", pod.Name, name)
	return nil
}

// runSetup runs the Job's Pod with the rights of its ServiceAccount, and returns what it said.
func (s *site) runSetup(t *testing.T) string {
	t.Helper()
	pod := s.pods(t, "setup", 1)[0]
	kubeconfig, err := s.KubeconfigFor(t.Context(), pod.Namespace, pod.Spec.ServiceAccountName)
	cluster.Must(t, err)
	return output(t, kubeconfig, s.syncer, pod.Spec.Containers[0].Args...)
}

// runSyncers runs the Deployment's Pods behind the stand-in for their Service.
func (s *site) runSyncers(t *testing.T) {
	t.Helper()
	deployment := get[appsv1.Deployment](t, s, appsv1.SchemeGroupVersion.WithResource("deployments"), s.namespace, "tailsyncer")
	selector := get[corev1.Service](t, s, serviceResource, s.namespace, "tailsyncer").Spec.Selector
	for _, pod := range s.pods(t, selector["app.kubernetes.io/component"], int(*deployment.Spec.Replicas)) {
		s.replicas = append(s.replicas, s.newContainer(t, pod))
	}
	s.startSyncers(t)
}

// startSyncers starts the replicas that do not run, and makes them all the Service's backends.
func (s *site) startSyncers(t *testing.T) {
	t.Helper()
	service := get[corev1.Service](t, s, serviceResource, s.namespace, "tailsyncer")
	s.refreshVolumes(t)
	for _, replica := range s.replicas {
		cluster.Must(t, replica.Start(t.Context()))
		cluster.Must(t, replica.probe(t.Context(), replica.pod.Spec.Containers[0].LivenessProbe))
	}
	for _, port := range service.Spec.Ports {
		var backends []string
		for _, replica := range s.replicas {
			backends = append(backends, replica.ports[port.TargetPort.String()])
		}
		s.service.route(fmt.Sprintf("%s.%s.svc:%d", service.Name, service.Namespace, port.Port), backends)
	}
}

func (s *site) stopSyncers() {
	for _, replica := range s.replicas {
		replica.Kill()
	}
	s.replicas = nil
}

// serviceProxy stands in for cluster DNS and the syncer's Service. Metacontroller and the
// API server have it as their HTTPS_PROXY, so the controllers' URLs and the certificate's name
// are the installed ones. It connects to nothing but the replicas.
type serviceProxy struct {
	*httptest.Server
	backends sync.Map
	turn     atomic.Uint32
	// cut is a host to which no new connection is made.
	cut atomic.Pointer[string]
}

func newServiceProxy(t *testing.T) *serviceProxy {
	proxy := &serviceProxy{}
	proxy.Server = httptest.NewServer(proxy)
	t.Cleanup(proxy.Close)
	return proxy
}

func (p *serviceProxy) route(host string, backends []string) { p.backends.Store(host, backends) }

func (p *serviceProxy) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	found, _ := p.backends.Load(request.Host)
	backends, _ := found.([]string)
	if cut := p.cut.Load(); len(backends) == 0 || cut != nil && *cut == request.Host {
		http.Error(w, "no such Service", http.StatusBadGateway)
		return
	}
	backend, err := net.Dial("tcp", backends[int(p.turn.Add(1))%len(backends)])
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer backend.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(backend, client)
		backend.Close()
	}()
	_, _ = io.Copy(client, backend)
}
