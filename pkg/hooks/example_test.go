package hooks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

// An Ingress is answered with a claim on its hostname.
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

	request, err := os.ReadFile("../../examples/hooks/minimal/ingress-sync.json")
	if err != nil {
		log.Fatal(err)
	}
	answer, err := all.Call(context.Background(), "ingress", "sync", request)
	if err != nil {
		log.Fatal(err)
	}

	var wanted struct {
		Attachments []struct {
			Kind string
			Spec struct{ Offer struct{ Hostname string } }
		}
	}
	if err := json.Unmarshal(answer, &wanted); err != nil {
		log.Fatal(err)
	}
	for _, attachment := range wanted.Attachments {
		fmt.Println(attachment.Kind, attachment.Spec.Offer.Hostname)
	}
	// Output: Exposure web
}
