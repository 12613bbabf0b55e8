package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

func isRecorder(pod *corev1.Pod) bool { return pod.Labels["app.kubernetes.io/name"] == "recorder" }

// runRecorder plays tsrecorder. Its source is not public, so this does only what the
// stock operator counts on: log in with the key in a file, and store the preferences.
func (p *pod) runRecorder(ctx context.Context) error {
	if p.proxy == nil {
		p.proxy = &proxy{pod: p}
	}
	recorder := p.proxy
	recorder.config = config{
		stateSecret: strings.TrimPrefix(p.env["TS_STATE"], "kube:"),
		authKey:     string(p.file(p.env["TS_AUTHKEY_FILE"])),
		hostname:    p.env["TSRECORDER_HOSTNAME"],
		loginServer: p.env["TSRECORDER_LOGIN_SERVER"],
	}
	if recorder.state == nil {
		if err := recorder.boot(ctx); err != nil {
			return err
		}
	}
	err := recorder.connect()
	if err == nil {
		recorder.advertise(nil)
	}
	recorder.state.remove(kubetypes.KeyCapVer, kubetypes.KeyPodUID, kubetypes.KeyDeviceID, kubetypes.KeyDeviceFQDN, kubetypes.KeyDeviceIPs)
	if saveErr := recorder.state.save(ctx, p.sim.api); saveErr != nil {
		return saveErr
	}
	if errors.Is(err, errExit) {
		p.proxy = nil
		return nil
	}
	return err
}

func (p *pod) isNameserver() bool {
	return p.Labels[names.LabelParentType] == names.ParentTypeNameserver
}

// loadRecords is all that the nameserver does here: it dies of a file that it cannot read.
func (p *pod) loadRecords() error {
	var file struct{ Version string }
	text := p.volumes[names.RecordsConfigMap][names.RecordsFile]
	wasResolving := p.resolving
	if p.resolving = len(text) == 0 || (json.Unmarshal(text, &file) == nil && file.Version == "v1alpha1"); p.resolving {
		return nil
	}
	err := fmt.Errorf("nameserver %s crashed on %s", p.Name, names.RecordsFile)
	if wasResolving || p.Status.PodIP == "" {
		p.sim.crashes = append(p.sim.crashes, err)
	}
	return wait{err}
}
