package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// cue picks a hook's example: the first call about a parent so named whose answer has the text.
type cue struct{ controller, operation, parent, answerHas string }

const finalized = `"finalized":true`

var cues = []cue{
	{"ingress", "customize", "web", ""},
	{"ingress", "sync", "web", `"hostname":"web.example.ts.net"`},
	{"ingress", "finalize", "web", finalized},
	{"service", "customize", "db", ""},
	{"service", "sync", "db", `"hostname":"db.example.ts.net"`},
	{"service", "finalize", "db", finalized},
	{"marker", "sync", "blog", "ungrouped"},
	{"ungroupedingress", "customize", "blog", ""},
	{"ungroupedingress", "sync", "blog", `"hostname":"blog.example.ts.net"`},
	{"ungroupedingress", "finalize", "blog", finalized},
	{"ungroupedservice", "customize", "ledger", ""},
	{"ungroupedservice", "sync", "ledger", `"reason":"ProxyCreated"`},
	{"ungroupedservice", "finalize", "ledger", finalized},
	{"dedicatedproxy", "customize", "ts-blog", ""},
	{"dedicatedproxy", "sync", "ts-blog", `"reason":"ProxyCreated"`},
	{"dedicatedproxy", "finalize", "ts-blog", finalized},
	{"binder", "customize", "tailsyncer", ""},
	{"binder", "sync", "tailsyncer", `"fqdn":"web.example.ts.net"`},
	{"vipservice", "customize", "web", `"secrets"`},
	// The call that first has addresses is the one that makes the Tailscale Service.
	{"vipservice", "sync", "web", `"addresses"`},
	{"vipservice", "finalize", "web", finalized},
	{"proxygroup", "customize", "ingress", ""},
	{"proxygroup", "sync", "ingress", `"web.example.ts.net"`},
	{"proxygroup", "finalize", "ingress", finalized},
	{"connector", "customize", "router", ""},
	{"connector", "sync", "router", `"ConnectorCreated"`},
	{"connector", "finalize", "router", finalized},
	{"dnsconfig", "customize", "ts-dns", ""},
	{"dnsconfig", "sync", "ts-dns", `db.example.ts.net\":[`},
	{"recorder", "customize", "audit", ""},
	{"recorder", "sync", "audit", `"RecorderCreated"`},
	{"recorder", "finalize", "audit", finalized},
	{"unwatched", "customize", "backend", ""},
	{"unwatched", "sync", "backend", ""},
	{"admission", "customize", "tailsyncer-admission", ""},
	{"admission", "sync", "tailsyncer-admission", "caBundle"},
	{"anchor", "customize", "kube-system", ""},
	{"anchor", "sync", "kube-system", ""},
	{"peerrelay", "customize", "relay", ""},
	{"peerrelay", "sync", "relay", `"EndpointsPending"`},
	{"peerrelay", "finalize", "relay", finalized},
	{"proxyclass", "customize", "small", ""},
	{"proxyclass", "sync", "small", ""},
	{"exposurepolicy", "customize", "everyone", ""},
	{"exposurepolicy", "sync", "everyone", ""},
	{"pod", "sync", "ingress-0", "config-version"},
	{"configwatch", "customize", "ingress-0", ""},
	{"configwatch", "sync", "ingress-0", `"version"`},
}

func (c cue) matches(call cluster.HookCall) bool {
	if call.Path != "/v1/"+c.controller+"/"+c.operation || call.Status != http.StatusOK ||
		!bytes.Contains(call.Response, []byte(c.answerHas)) {
		return false
	}
	var request struct {
		Parent, Object struct{ Metadata struct{ Name string } }
	}
	return json.Unmarshal(call.Request, &request) == nil &&
		strings.HasPrefix(request.Parent.Metadata.Name+request.Object.Metadata.Name, c.parent)
}

// tape holds the request for each cue.
type tape struct{ requests sync.Map }

func (t *tape) record(call cluster.HookCall) {
	for _, cue := range cues {
		if cue.matches(call) {
			t.requests.LoadOrStore(cue, call.Request)
		}
	}
}

func (t *tape) missing(operations ...string) error {
	var names []string
	for _, cue := range cues {
		if _, recorded := t.requests.Load(cue); !recorded && slices.Contains(operations, cue.operation) {
			names = append(names, cue.controller+"/"+cue.operation)
		}
	}
	if len(names) > 0 {
		return fmt.Errorf("no fitting call came for %s", strings.Join(names, ", "))
	}
	return nil
}

func (t *tape) save(dir, syncerAddress string) error {
	for _, cue := range cues {
		request, _ := t.requests.Load(cue)
		example, err := tidy(request.([]byte), syncerAddress)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, cue.controller+"-"+cue.operation+".json"), example, 0o600); err != nil {
			return err
		}
	}
	return nil
}
