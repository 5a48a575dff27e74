package servers

import (
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"proceed-mcp/wire/loopback"
)

// Address is the server_url with its variables expanded.
func (s *Server) Address() (*url.URL, error) {
	text, err := expand("server_url", s.URL)
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("server_url must be an http:// or https:// address")
	}
	if address.User != nil {
		return nil, errors.New("server_url holds a user name or password; " +
			"send it as a connection's Authorization header")
	}
	// Resolvers read 127.1 and 0x7f000001 as loopback, which package loopback would not.
	numeric := regexp.MustCompile(`(?i)(^|\.)(\d+|0x[0-9a-f]*)\.?$`)
	if _, err := netip.ParseAddr(address.Hostname()); err != nil && numeric.MatchString(address.Hostname()) {
		return nil, errors.New("server_url has a shortened IP address; write all four decimal numbers")
	}
	return address, nil
}

// StaysHere reports whether requests to an address surely never leave this machine.
// Servers often print 0.0.0.0 as theirs.
func StaysHere(address *url.URL) bool {
	return loopback.Host(address.Hostname()) || address.Hostname() == "0.0.0.0"
}

// PlainAddress is the address as text, or "" if it has room for a key and so must not be shown.
func PlainAddress(address *url.URL) string {
	const longestWord = 12
	if address.RawQuery != "" || slices.ContainsFunc(strings.Split(address.EscapedPath(), "/"),
		func(word string) bool { return len(word) > longestWord }) {
		return ""
	}
	return address.Scheme + "://" + address.Host + address.EscapedPath()
}
