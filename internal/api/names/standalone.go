package names

import "strings"

// StandalonePrefix starts the name of every standalone proxy, ours or the stock operator's.
const StandalonePrefix = "ts-"

// Standalone names the StatefulSet and the headless Service of the proxies that
// one object has to itself. It holds no UID, so a restored object finds them
// again. Users commit this name, so it must never change.
func Standalone(parentType, namespace, name string) string {
	return StandalonePrefix + shorten(strings.ReplaceAll(name, ".", "-"), 38) + "-" + Digest(10, parentType, namespace, name)
}
