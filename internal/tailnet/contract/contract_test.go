package contract_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/tailnet/contract"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

// fullPlan returns a plan with which every check can be tried on the stand-in.
func fullPlan(t *testing.T, network *embedded.Tailnet) contract.Plan {
	t.Helper()
	plan := contract.NewPlan([]string{"tag:k8s", "tag:web"})
	plan.Login = func(_ context.Context, key tailnet.Secret, hostname string) (func(), error) {
		device, err := network.Login(string(key), hostname)
		return func() { network.SetConnected(device.NodeID, false) }, err
	}
	// The token that this call fetches keeps its scopes.
	network.SetScopes([]string{"auth_keys:read", "devices:core:read", "services:read"})
	plan.ReadOnly = network.Client()
	if _, err := plan.ReadOnly.Keys(t.Context()); err != nil {
		t.Fatal(err)
	}
	network.SetScopes([]string{"auth_keys", "devices:core", "services"})
	return plan
}

// having returns the assumptions that got a verdict.
func having(results []contract.Result, verdict contract.Verdict) (assumptions []string) {
	for _, result := range results {
		if result.Verdict == verdict {
			assumptions = append(assumptions, result.Assumption)
		}
	}
	return assumptions
}

func checkNothingLeft(t *testing.T, network *embedded.Tailnet, err error) {
	t.Helper()
	if err != nil || len(network.Services())+len(network.Devices())+network.LiveKeys() > 0 || network.KeysMinted() > 1 {
		t.Errorf("%v; left are %v, %v and %d of %d keys", err, network.Services(), network.Devices(), network.LiveKeys(), network.KeysMinted())
	}
}

func TestTheStandInKeepsTheContract(t *testing.T) {
	for _, asHeadscale := range []bool{false, true} {
		network := embedded.New(embedded.Options{})
		if asHeadscale {
			network.ImitateHeadscale()
		}
		results, err := contract.Run(t.Context(), network.Client(), fullPlan(t, network))
		for _, result := range results {
			want := contract.Holds
			if asHeadscale && (strings.Contains(result.Assumption, "Tailscale Service") || strings.Contains(result.Assumption, "annotation")) {
				want = contract.Lacking
			}
			if result.Verdict != want {
				t.Errorf("as Headscale %t: %+v", asHeadscale, result)
			}
		}
		checkNothingLeft(t, network, err)
	}
}

// forgetful is an API that keeps only the stock operator's annotation.
type forgetful struct{ tailnet.API }

func (f forgetful) PutService(ctx context.Context, service tailnet.Service) error {
	service.Annotations = map[string]string{vipsvc.OwnerAnnotation: service.Annotations[vipsvc.OwnerAnnotation]}
	return f.API.PutService(ctx, service)
}

func TestALostAnnotationIsTheOneBrokenAssumption(t *testing.T) {
	network := embedded.New(embedded.Options{})
	results, err := contract.Run(t.Context(), forgetful{network.Client()}, fullPlan(t, network))
	if broken := having(results, contract.Broken); len(broken) != 1 || !strings.Contains(broken[0], vipsvc.InstanceAnnotation) {
		t.Errorf("broken are %q", broken)
	}
	checkNothingLeft(t, network, err)
}

func TestNothingIsLeftWhicheverCallFailsOrIsInterrupted(t *testing.T) {
	plan, counted := contract.NewPlan([]string{"tag:k8s"}), embedded.New(embedded.Options{})
	if _, err := contract.Run(t.Context(), counted.Client(), plan); err != nil {
		t.Fatal(err)
	}
	for _, fault := range []embedded.Fault{embedded.LostReply, embedded.ServerError, embedded.Odd404, embedded.NoFault} {
		for failing := range counted.Calls() {
			ctx, interrupt := context.WithCancel(t.Context())
			network, calls := embedded.New(embedded.Options{}), 0
			network.Inject(func(call embedded.Call) embedded.Fault {
				if call.Operation == tailnet.OpToken {
					return embedded.NoFault
				}
				if calls++; calls != failing+1 {
					return embedded.NoFault
				}
				if fault == embedded.NoFault {
					interrupt()
				}
				return fault
			})
			_, err := contract.Run(ctx, network.Client(), plan)
			interrupt()
			checkNothingLeft(t, network, err)
		}
	}
}

func TestWhatCannotBeRemovedIsNamed(t *testing.T) {
	network, plan := embedded.New(embedded.Options{}), contract.NewPlan([]string{"tag:k8s"})
	network.Inject(embedded.Always(embedded.Odd404, tailnet.OpDeleteService, tailnet.OpDeleteKey))
	_, err := contract.Run(t.Context(), network.Client(), plan)
	if err == nil || !strings.Contains(err.Error(), "svc:"+plan.Name+" may be left") || !strings.Contains(err.Error(), "auth key") {
		t.Errorf("got %v", err)
	}
}

func TestAServiceThatHasTheNameIsLeftAlone(t *testing.T) {
	network, plan := embedded.New(embedded.Options{}), contract.NewPlan([]string{"tag:k8s"})
	network.PutService(tailnet.Service{Name: "svc:" + plan.Name})
	results, _ := contract.Run(t.Context(), network.Client(), plan)
	if network.Calls(tailnet.OpPutService, tailnet.OpDeleteService) > 0 ||
		!slices.ContainsFunc(having(results, contract.Untried), func(text string) bool { return strings.Contains(text, "annotation") }) {
		t.Errorf("got %+v", results)
	}
}
