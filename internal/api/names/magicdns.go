package names

import "strings"

// UnderTSNet reports whether a name has the suffix of Tailscale's own tailnets. Those of a Headscale may have any.
func UnderTSNet(name string) bool { return strings.HasSuffix(name, ".ts.net") }
