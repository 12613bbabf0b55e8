package kinds

import "strings"

// Style is the kind of a Metacontroller controller.
type Style string

// The styles.
const (
	Composite Style = "CompositeController"
	Decorator Style = "DecoratorController"
)

// Controller is one of our Metacontroller controllers.
type Controller struct {
	// Route is its segment in /v1/<route>/<hook>, and its file in compositecontrollers.
	Route string
	Style Style
	// Finalizes says that it has a finalize hook.
	Finalizes bool
}

// Name is the name of the controller's object.
func (c Controller) Name() string { return "tailsyncer-" + c.Route }

// Finalizer is what Metacontroller puts on each parent, if the controller Finalizes.
func (c Controller) Finalizer() string {
	return "metacontroller.io/" + strings.ToLower(string(c.Style)) + "-" + c.Name()
}

// Revision may follow a route in a hook's URL. The manifests whose rules or children an older syncer would misread have it,
// so that during an upgrade such a syncer answers 404, and Metacontroller changes nothing.
const Revision = ".3"

// Route returns the route that a URL's segment names.
func Route(segment string) string { return strings.TrimSuffix(segment, Revision) }
