package hooks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

// An Ingress that a replica serves gets its hostname in its status.
func Example() {
	all, err := hooks.New(hooks.Options{
		Settings: hooks.DefaultSettings(),
		API: hooks.API{Credentials: func() (hooks.Credentials, error) {
			return hooks.Credentials{ClientID: os.Getenv("CLIENT_ID"), ClientSecret: os.Getenv("CLIENT_SECRET")}, nil
		}},
	})
	if err != nil {
		log.Fatal(err)
	}

	request, err := os.ReadFile("../../examples/hooks/ingress-sync.json")
	if err != nil {
		log.Fatal(err)
	}
	answer, err := all.Call(context.Background(), "ingress", "sync", request)
	if err != nil {
		log.Fatal(err)
	}

	var wanted struct{ Status networkingv1.IngressStatus }
	if err := json.Unmarshal(answer, &wanted); err != nil {
		log.Fatal(err)
	}
	fmt.Println(wanted.Status.LoadBalancer.Ingress[0].Hostname)
	// Output: web.example.ts.net
}
