package reasons

import "time"

// Reasons about a dedicated proxy. The stock operator gives the first four too.
var (
	ProxyCreated = define("ProxyCreated", Row{
		Severity: Normal, Stage: Proxies,
		Meaning: "The dedicated proxy carries traffic.",
	})
	ProxyPending = define("ProxyPending", Row{
		Severity: Progress, Stage: Proxies, Quiet: 30 * time.Second,
		Meaning: "The dedicated proxy carries no traffic yet. The message says what it waits for.",
		Advice:  "Wait for the proxy to start. " + runDoctor,
	})
	ProxyInvalid = define("ProxyInvalid", Row{
		Severity: Error, Stage: Source,
		Meaning: "A Service that names no group is wrong, or a ProxyClass does not suit a dedicated proxy. What both it and its last good version ask for goes on.",
		Advice:  editObject,
	})
	ProxyFailed = define("ProxyFailed", Row{
		Severity: Error, Stage: Proxies,
		Meaning: "The Service's dedicated proxy cannot run. The message has the reason.",
		Advice:  "Follow the reason that the message quotes.",
	})
	ProxyStopped = define("ProxyStopped", Row{
		Severity: Progress, Stage: Proxies,
		Meaning: "A dedicated proxy has lost its claim. Its Pod is stopped, and its device is kept for `--address-retention`.",
		Advice:  "Nothing, if that was meant. Otherwise read the status of its Ingress or Service.",
	})
	ProxyDeleting = define("ProxyDeleting", Row{
		Severity: Progress, Stage: Proxies,
		Meaning: "A dedicated proxy waits for its Pod to stop, and then deletes its device.",
		Advice:  "Wait for the Pod to stop. " + runDoctor,
	})
	AwaitingMove = define("AwaitingMove", Row{
		Severity: Progress, Stage: Claim, Quiet: 30 * time.Second,
		Meaning: "The object moves between a group and a device. The new one starts once the old one has given up the name.",
		Advice:  "Wait for the name to drain. " + runDoctor,
	})
	NotServed = define("NotServed", Row{
		Severity: Error, Stage: Source,
		Meaning: "The object asks for the tailnet and names no group, and neither tailsyncer nor the stock operator serves it.",
		Advice:  "Name a ProxyGroup in the annotation tailscale.com/proxy-group, or have an administrator set --ungrouped to dedicated or group.",
	})
	HostnameDiffers = define("HostnameDiffers", Row{
		Severity: Warning, Stage: Proxies,
		Meaning: "The tailnet gave a dedicated proxy another name than it asked for, as it does when that one is in use.",
		Advice:  "Choose another hostname, or free the name and rename the device in the admin console.",
	})
)
