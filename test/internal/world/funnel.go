package world

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"tailscale.com/tailcfg"
)

// AllowFunnel lets every node be a Funnel relay, as [World.FromInternet] needs.
func (w *World) AllowFunnel() {
	w.Control.Grant(tailcfg.PeerCapMap{tailcfg.PeerCapabilityIngress: nil})
}

// FromInternet is an Origin that plays a Funnel relay: the client asks the device's
// peer API to take a connection as if it came from a public address.
func (w *World) FromInternet(ctx context.Context, _, address string) (net.Conn, error) {
	fqdn, _, _ := strings.Cut(address, ":")
	peerAPI, err := w.peerAPI(ctx, fqdn)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, peerAPI+"/v0/ingress", http.NoBody)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Tailscale-Ingress-Src", "203.0.113.7:40000")
	request.Header.Set("Tailscale-Ingress-Target", address)

	conn, err := w.Client.Dial(ctx, "tcp", request.Host)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := request.Write(conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	// The device says no more until we do, so the reader takes nothing but the answer.
	response, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // The body is the connection.
	if err == nil && response.StatusCode != http.StatusSwitchingProtocols {
		err = StatusError(response.StatusCode)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func (w *World) peerAPI(ctx context.Context, fqdn string) (string, error) {
	client, err := w.Client.LocalClient()
	if err != nil {
		return "", err
	}
	status, err := client.Status(ctx)
	if err != nil {
		return "", err
	}
	for _, peer := range status.Peer {
		if peer.DNSName == fqdn+"." && len(peer.PeerAPIURL) > 0 {
			return peer.PeerAPIURL[0], nil
		}
	}
	return "", fmt.Errorf("no device called %s has a peer API", fqdn)
}
