package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
)

// checkAddress returns the address to listen on. It refuses one that other machines can reach, unless there is a token.
func checkAddress(address, token string) (string, error) {
	if _, err := strconv.ParseUint(address, 10, 16); err == nil {
		address = "127.0.0.1:" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return "", diag.New("bad_address", "cannot listen on %q; write a host and a port, such as %s", address, DefaultAddress)
	}
	if strings.EqualFold(host, "localhost") { // a hosts file could send the name elsewhere
		host = "127.0.0.1"
	}
	if token == "" && !isLoopback(host) {
		return "", diag.New("token_needed", "other machines could read the level at %s; set NAVWATCH_TOKEN to a secret that clients must send, "+
			"or listen on 127.0.0.1:%s", address, port)
	}
	return net.JoinHostPort(host, port), nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.Unmap().IsLoopback() || strings.EqualFold(host, "localhost")
}

// guard keeps out web pages of other sites, and anyone without the token.
func guard(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-cache")
		origin := r.Header.Get("Origin")
		switch {
		// A page can point its own name at this machine, and so pass for the same origin. It cannot know a token.
		case token == "" && !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			refuse(w, http.StatusForbidden, "the Host header must name this machine; use localhost or 127.0.0.1, or start the server with a token")
		case origin != "" && !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host):
			refuse(w, http.StatusForbidden, "pages of another origin may not use this server; send the request from a program, with no Origin header")
		case token != "" && !hasToken(r, token) && !needsNoToken(r):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, `the token is missing or wrong; send the header "Authorization: Bearer TOKEN"`)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// hasToken also takes the token from the URL, since a browser's EventSource can send no header.
func hasToken(r *http.Request, token string) bool {
	offered := r.URL.Query().Get("token")
	if scheme, credentials, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		offered = strings.TrimSpace(credentials)
	}
	// Hashing first hides the token's length too.
	got, want := sha256.Sum256([]byte(offered)), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
