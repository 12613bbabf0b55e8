package serveconfig_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/tailsyncer/tailsyncer/pkg/serveconfig"
)

func Example() {
	services := []serveconfig.Service{{
		Name: "svc:web", FQDN: "web.example.ts.net", HTTPS: true,
		Routes: []serveconfig.Route{{Path: "/", Backend: serveconfig.Backend{Host: "10.96.0.10", Port: 8080}}},
	}, {
		Name: "svc:db", FQDN: "db.example.ts.net",
		Forwards: []serveconfig.Forward{{Port: 5432, Backend: serveconfig.Backend{Host: "10.96.0.11", Port: 5432}}},
	}}

	var entries []serveconfig.Entry
	for _, service := range services {
		entry, err := service.Entry()
		if err != nil {
			log.Print(err) // The other Services are served all the same.
			continue
		}
		entries = append(entries, entry)
	}
	// The file is one line. It is broken here only to fit the page.
	fmt.Println(strings.ReplaceAll(string(serveconfig.File(entries...)), "},", "},\n"))
	// Output:
	// {"Services":{"svc:db":{"TCP":{"5432":{"TCPForward":"10.96.0.11:5432"}}},
	// "svc:web":{"TCP":{"443":{"HTTPS":true}},
	// "Web":{"web.example.ts.net:443":{"Handlers":{"/":{"Proxy":"http://10.96.0.10:8080/"}}}}}}}
}
