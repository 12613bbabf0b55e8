package render

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
)

// Formats are the ways to write a result. The first is for people.
var Formats = []string{"text", "yaml", "json", PolicyFormat}

// PolicyFormat is the one of the Formats that leaves the problems out.
const PolicyFormat = "policy"

// Write writes the result in one of the Formats.
func (r *Result) Write(w io.Writer, format string) error {
	output, err := r.encode(format)
	if err == nil {
		_, err = w.Write(output)
	}
	return err
}

func (r *Result) encode(format string) ([]byte, error) {
	switch format {
	case "text":
		return r.text(), nil
	case PolicyFormat:
		return []byte(r.Policy), nil
	}
	encoded, err := json.Marshal(r, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err == nil && format == "yaml" {
		return yaml.JSONToYAML(encoded)
	}
	return append(encoded, '\n'), err
}

// text ends with the problems, which is where the eye rests in a terminal or a CI log.
func (r *Result) text() []byte {
	var groups, hostnames, dedicated, inbound, egress, routers, records table
	for _, g := range r.Groups {
		groups.add(g.Name, string(g.Type), strings.Join(g.Devices, ","), g.Status)
	}
	for _, n := range r.Names {
		hostnames.add(n.FQDN, n.Owner, n.Group, strings.Join(n.Offer.Tags, ","), n.Status)
		inbound = append(inbound, n.routes()...)
	}
	for _, d := range r.Dedicated {
		dedicated.add(d.FQDN, d.Owner, d.pod(), strings.Join(d.Device.Tags, ","), d.Status)
		inbound = append(inbound, d.routes()...)
	}
	for _, e := range r.Egress {
		egress.add(e.Service, e.Target, strings.Join(e.Ports, ","), e.Group, e.ExternalName)
	}
	for _, router := range r.Routers {
		routers.add(router.Object, strings.Join(router.Devices, ","), strings.Join(router.Offers, ", "), router.Status)
	}
	for _, record := range r.DNS {
		records.add(record.FQDN, strings.Join(record.Addresses, ","), record.Owner)
	}

	var out bytes.Buffer
	groups.write(&out, "PROXYGROUP\tTYPE\tDEVICES\tSTATUS")
	hostnames.write(&out, "HOSTNAME\tOWNER\tGROUP\tTAGS\tSTATUS")
	dedicated.write(&out, "DEDICATED PROXY\tOWNER\tPOD\tTAGS\tSTATUS")
	inbound.write(&out, "FROM THE TAILNET\tTO")
	egress.write(&out, "EGRESS SERVICE\tTARGET\tPORTS\tGROUP\tEXTERNAL NAME")
	routers.write(&out, "ROUTER\tDEVICES\tOFFERS\tSTATUS")
	records.write(&out, "DNS RECORD\tADDRESSES\tOWNER")
	out.WriteString(r.ProblemLines())
	if len(r.Problems) > 0 {
		fmt.Fprintln(&out)
	}
	fmt.Fprintf(&out, "Cluster: %s. Tailnet: %s, %s. Skipped: %s. %s.\n",
		counted(len(r.Objects), "object"), counted(len(r.Tailnet.Services), "service"), counted(len(r.Tailnet.Devices), "device"),
		counted(r.Skipped, "object"), r.verdict())
	return out.Bytes()
}

// ProblemLines returns a line for each problem.
func (r *Result) ProblemLines() string {
	var lines strings.Builder
	for _, problem := range r.Problems {
		fmt.Fprintln(&lines, status.Printable(problem.String()))
	}
	return lines.String()
}

// verdict gives no count of zero while something was not checked, as that would read as all being well.
func (r *Result) verdict() string {
	counts := []string{counted(r.Count(Error), "error"), counted(r.Count(Warning), "warning")}
	if r.Count(Note) == 0 {
		return "Problems: " + strings.Join(counts, ", ")
	}
	counts = slices.DeleteFunc(counts, func(count string) bool { return strings.HasPrefix(count, "0 ") })
	return fmt.Sprintf("Not checked: see %s. Problems in the rest: %s",
		counted(r.Count(Note), "note"), cmp.Or(strings.Join(counts, ", "), "none"))
}

// table holds rows of cells.
type table [][]string

func (t *table) add(cells ...string) { *t = append(*t, cells) }

// write writes nothing if there are no rows.
func (t table) write(out *bytes.Buffer, header string) {
	if len(t) == 0 {
		return
	}
	columns := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(columns, header)
	for _, cells := range t {
		for i, cell := range cells {
			cells[i] = cmp.Or(status.Printable(cell), "-")
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	fmt.Fprintln(columns)
	_ = columns.Flush() // The destination is memory.
}

// routes returns what the name takes from the tailnet, and where that goes.
func (n Name) routes() table {
	switch offer := n.Offer; {
	case offer.Web != nil:
		return append(webRoutes(n.FQDN, offer.Web), domainRoutes(&offer)...)
	case offer.Routed != nil:
		return routedRoutes(n.FQDN, offer.Routed)
	case offer.Stream != nil:
		return streamRoutes(n.FQDN, offer.Stream)
	default:
		return table{{"https://" + n.FQDN, "the Kubernetes API server"}}
	}
}

func (d Dedicated) pod() string {
	if d.Device.Privileged() {
		return "privileged"
	}
	return "userspace"
}

// routes returns what the device takes from the tailnet, and from the internet too if it has Funnel.
func (d Dedicated) routes() (rows table) {
	if d.FQDN == "" {
		return nil // The device has not joined the tailnet.
	}
	if target := cmp.Or(d.Device.ClusterIP, d.Device.ExternalName); target != "" {
		return table{{d.FQDN + ", every port", target}}
	}
	if d.Device.Web != nil {
		rows = webRoutes(d.FQDN, d.Device.Web)
	}
	for _, row := range rows {
		if d.Device.Funnel {
			row[0] += " (also from the public internet)"
		}
	}
	return rows
}

func webRoutes(fqdn string, web *v1alpha1.Web) (rows table) {
	for _, route := range web.Routes {
		scheme := "http://"
		if route.TLS {
			scheme = "https://"
		}
		backend := scheme + net.JoinHostPort(route.Host, cmp.Or(route.Lookup, strconv.Itoa(int(route.Number)))) + route.Mount
		if route.Host == "" {
			backend = "an error"
		}
		from := fqdn + route.Mount
		if route.Exact {
			from += " (exact)"
		}
		if web.HTTPS {
			rows.add("https://"+from, backend)
		}
		switch web.HTTP {
		case v1alpha1.HTTPServe:
			rows.add("http://"+from, backend)
		case v1alpha1.HTTPRedirect:
			rows.add("http://"+from, "a redirect to HTTPS")
		}
	}
	return rows
}

func streamRoutes(fqdn string, stream *v1alpha1.Stream) (rows table) {
	if !stream.Forward {
		return table{{fqdn + ", every port", strings.Join(stream.ClusterIPs, ", ")}}
	}
	for _, port := range stream.TCPPorts() {
		scheme, number := "tcp://", strconv.Itoa(int(port.Number))
		if port.TerminateTLS {
			scheme = "tls://"
		}
		rows.add(scheme+fqdn+":"+number, "tcp://"+net.JoinHostPort(stream.ClusterIPs[0], number))
	}
	return rows
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
