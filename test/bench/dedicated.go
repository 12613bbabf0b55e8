//go:build linux

package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// dedicatedMeasure runs only if it is asked for, as each Ingress takes a Pod.
var dedicatedMeasure = measure{"dedicated", (*rig).measureDedicated}

// measureDedicated applies Ingresses that name no group, so that each gets a proxy of its own.
func (r *rig) measureDedicated(ctx context.Context) error {
	if err := r.createBackends(ctx); err != nil {
		return err
	}
	ungrouped := func(i int) string {
		return strings.Replace(ingressManifest(i), "tailscale.com/proxy-group: "+groupName, "", 1)
	}
	before := len(r.tailnet.Devices())
	cost, err := r.measureBulk(ctx, "dedicated", kube.Ingresses, ungrouped, ingressReady)
	if made := len(r.tailnet.Devices()) - before; err == nil && !cost.capped && made != r.size {
		return fmt.Errorf("%d Ingresses have %d devices", r.size, made)
	}
	return err
}
