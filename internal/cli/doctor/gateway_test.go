package doctor_test

import (
	"io/fs"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	clienttesting "k8s.io/client-go/testing"

	"github.com/tailsyncer/tailsyncer/compositecontrollers"
)

func TestGatewayAPIIsCheckedWhereItIsUsed(t *testing.T) {
	const class = `
---
{apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass, metadata: {name: ours}, spec: {controllerName: tailsyncer.dev/gateway},
  status: {conditions: [{type: Accepted, status: "True", reason: Accepted}]}}`
	var controllers string
	files, _ := fs.Glob(compositecontrollers.Files, "gateway/*.yaml")
	for _, file := range files {
		text, _ := compositecontrollers.Files.ReadFile(file)
		controllers += "\n---\n" + string(text)
	}
	for _, test := range []struct{ added, unserved, want string }{
		{class + controllers, "", ""},
		{"", "gatewayclasses", ""},
		{class, "", "✗ Gateway API: a GatewayClass names tailsyncer.dev/gateway, and the controllers for Gateway API are not installed"},
		{controllers, "", "! Gateway API: no GatewayClass names"},
		{class + controllers, "grpcroutes", "✗ Gateway API: the cluster does not serve GRPCRoute"},
		{class + strings.Replace(controllers, "tailsyncer-httproute", "other", 1), "", "tailsyncer-httproute is not installed"},
	} {
		client := newCluster(t, shipped(t)+test.added)
		client.PrependReactor("list", test.unserved, func(action clienttesting.Action) (bool, runtime.Object, error) {
			return true, nil, apierrors.NewNotFound(action.GetResource().GroupResource(), "")
		})
		faults := strings.Join(examine(t, client, newTailnet()), "\n")
		if !strings.Contains(faults, test.want) || test.want == "" && faults != "" {
			t.Errorf("got %q, want %q", faults, test.want)
		}
	}
}
