// Package gatewaycrds finds Gateway API's own CRDs in the module cache, and downloads that module if need be.
package gatewaycrds

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
)

// Files returns the paths of the standard channel's CRDs, for the kinds that we serve.
var Files = sync.OnceValues(func() (paths []string, err error) {
	const module = "sigs.k8s.io/gateway-api@" + gatewayapi.Release
	download := exec.Command("go", "mod", "download", "-json", module) //nolint:noctx // All tests share the one call.
	// Inside our module, the command would add the release to go.sum.
	download.Dir = os.TempDir()
	output, err := download.Output()
	var found struct{ Dir, Error string }
	if json.Unmarshal(output, &found) != nil || found.Dir == "" {
		return nil, fmt.Errorf("%s is not in the module cache: %s: %w", module, found.Error, err)
	}
	for _, kind := range kinds.Where((*kinds.Kind).OfGatewayAPI) {
		paths = append(paths, filepath.Join(found.Dir, "config", "crd", "standard", gatewayapi.Group+"_"+kind.Plural+".yaml"))
	}
	return paths, nil
})

// Offline returns those CRDs for the offline engine.
var Offline = sync.OnceValues(func() (*engine.GatewayAPI, error) {
	paths, err := Files()
	definitions := make([][]byte, len(paths))
	for i := 0; i < len(paths) && err == nil; i++ {
		definitions[i], err = os.ReadFile(paths[i])
	}
	if err != nil {
		return nil, err
	}
	return engine.NewGatewayAPI(definitions)
})
