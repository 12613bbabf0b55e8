package main

import (
	"context"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
)

// relay answers with what port 80 of ?host= does, having asked ?nameserver= for its address.
func relay(w http.ResponseWriter, r *http.Request) {
	resolver := &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, r.FormValue("nameserver"))
	}}
	proxy := httputil.ReverseProxy{
		Rewrite: func(next *httputil.ProxyRequest) {
			next.Out.URL = &url.URL{Scheme: "http", Host: r.FormValue("host") + "."}
		},
		Transport: &http.Transport{DialContext: (&net.Dialer{Resolver: resolver}).DialContext, DisableKeepAlives: true},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
	proxy.ServeHTTP(w, r)
}
