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
