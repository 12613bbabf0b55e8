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
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// Formats are the ways to write a result. The first is for people.
var Formats = []string{"text", "yaml", "json"}

// Write writes the result in one of the Formats.
func (r *Result) Write(w io.Writer, format string) error {
	output, err := r.encode(format)
	if err == nil {
		_, err = w.Write(output)
	}
	return err
}

func (r *Result) encode(format string) ([]byte, error) {
	if format == "text" {
		return r.text(), nil
	}
	encoded, err := json.Marshal(r, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err == nil && format == "yaml" {
		return yaml.JSONToYAML(encoded)
	}
	return append(encoded, '\n'), err
}

// text ends with the problems, which is where the eye rests in a terminal or a CI log.
func (r *Result) text() []byte {
	var out bytes.Buffer
	table(&out, "PROXYGROUP\tTYPE\tDEVICES\tSTATUS", r.Groups, func(g Group) [][]string {
		return [][]string{{g.Name, string(g.Type), strings.Join(g.Devices, ","), g.Status}}
	})
	table(&out, "HOSTNAME\tOWNER\tGROUP\tTAGS\tSTATUS", r.Names, func(n Name) [][]string {
		return [][]string{{n.FQDN, n.Owner, n.Group, strings.Join(n.Offer.Tags, ","), n.Status}}
	})
	table(&out, "DEDICATED PROXY\tOWNER\tPOD\tTAGS\tSTATUS", r.Dedicated, func(d Dedicated) [][]string {
		return [][]string{{d.FQDN, d.Owner, d.pod(), strings.Join(d.Device.Tags, ","), d.Status}}
	})
	var inbound [][]string
	for _, name := range r.Names {
		inbound = append(inbound, routes(name)...)
	}
	for _, proxy := range r.Dedicated {
		inbound = append(inbound, proxy.routes()...)
	}
	table(&out, "FROM THE TAILNET\tTO", inbound, func(row []string) [][]string { return [][]string{row} })
	table(&out, "EGRESS SERVICE\tTARGET\tPORTS\tGROUP\tEXTERNAL NAME", r.Egress, func(e Egress) [][]string {
		return [][]string{{e.Service, e.Target, strings.Join(e.Ports, ","), e.Group, e.ExternalName}}
	})
	table(&out, "ROUTER\tDEVICES\tOFFERS\tSTATUS", r.Routers, func(router Router) [][]string {
		return [][]string{{router.Object, strings.Join(router.Devices, ","), strings.Join(router.Offers, ", "), router.Status}}
	})
	table(&out, "DNS RECORD\tADDRESSES\tOWNER", r.DNS, func(record Record) [][]string {
		return [][]string{{record.FQDN, strings.Join(record.Addresses, ","), record.Owner}}
	})
	for _, problem := range r.Problems {
		fmt.Fprintln(&out, printable(problem.String()))
	}
	if len(r.Problems) > 0 {
		fmt.Fprintln(&out)
	}
	fmt.Fprintf(&out, "Cluster: %s. Tailnet: %s, %s. Skipped: %s. %s.\n",
		counted(len(r.Objects), "object"), counted(len(r.Tailnet.Services), "service"), counted(len(r.Tailnet.Devices), "device"),
		counted(r.Skipped, "object"), r.verdict())
	return out.Bytes()
}

// verdict gives no count of zero while something was not checked, as that would read as all being well.
func (r *Result) verdict() string {
	counts := []string{counted(r.Count(Error), "error"), counted(r.Count(Warning), "warning")}
	if r.Count(Note) == 0 {
		return "Problems: " + strings.Join(counts, ", ")
	}
	counts = slices.DeleteFunc(counts, func(count string) bool { return strings.HasPrefix(count, "0 ") })
	return fmt.Sprintf("Not checked: see %s. Problems in the rest: %s", counted(r.Count(Note), "note"), cmp.Or(strings.Join(counts, ", "), "none"))
}

// String has the form that editors and CI systems know from compilers.
func (p Problem) String() string {
	line := fmt.Sprintf("%s: %s: %s: %s", p.Severity, p.Object, p.Reason, p.Message)
	if p.Source == nil {
		return line
	}
	return p.Source.String() + ": " + line
}

func table[T any](out io.Writer, header string, items []T, rows func(T) [][]string) {
	if len(items) == 0 {
		return
	}
	columns := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(columns, header)
	for _, item := range items {
		for _, cells := range rows(item) {
			for i, cell := range cells {
				cells[i] = cmp.Or(printable(cell), "-")
			}
			fmt.Fprintln(columns, strings.Join(cells, "\t"))
		}
	}
	fmt.Fprintln(columns)
	_ = columns.Flush() // The destination is memory.
}

func routes(name Name) [][]string {
	switch offer := name.Offer; {
	case offer.Web != nil:
		return webRoutes(name.FQDN, offer.Web)
	case offer.Stream != nil:
		return streamRoutes(name.FQDN, offer.Stream)
	default:
		return [][]string{{"https://" + name.FQDN, "the Kubernetes API server"}}
	}
}

func webRoutes(fqdn string, web *v1alpha1.Web) (rows [][]string) {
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
			rows = append(rows, []string{"https://" + from, backend})
		}
		switch web.HTTP {
		case v1alpha1.HTTPServe:
			rows = append(rows, []string{"http://" + from, backend})
		case v1alpha1.HTTPRedirect:
			rows = append(rows, []string{"http://" + from, "a redirect to HTTPS"})
		}
	}
	return rows
}

func streamRoutes(fqdn string, stream *v1alpha1.Stream) (rows [][]string) {
	if !stream.Forward {
		return [][]string{{fqdn + ", every port", strings.Join(stream.ClusterIPs, ", ")}}
	}
	for _, port := range stream.TCPPorts() {
		scheme, number := "tcp://", strconv.Itoa(int(port.Number))
		if port.TerminateTLS {
			scheme = "tls://"
		}
		rows = append(rows, []string{scheme + fqdn + ":" + number, "tcp://" + net.JoinHostPort(stream.ClusterIPs[0], number)})
	}
	return rows
}

// printable keeps a manifest's text from starting a line of its own or steering the terminal.
func printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return text
	}
	return strings.ReplaceAll(strings.Trim(strconv.QuoteToGraphic(text), `"`), `\"`, `"`)
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
