package oauth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/mcp/upstream"
)

// signInTimeout is how long a sign-in page may stay open.
const signInTimeout = 15 * time.Minute

// Person is the one who signs in.
type Person struct {
	// Show sends them to the sign-in page.
	Show func(address string)
	// Pasted yields each line that they type.
	Pasted <-chan string
	Warn   upstream.Warn
}

// callback is the loopback address that the browser is sent back to.
type callback struct {
	net.Listener
	address string
}

func listen(port uint16) (*callback, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, fault.New(fault.InvalidArgument,
			"cannot wait for the browser: %v; free that port, or give another with --port", err)
	}
	if port != 0 {
		// The forms that register a client usually ask for this name.
		return &callback{listener, fmt.Sprintf("http://localhost:%d/callback", port)}, nil
	}
	return &callback{listener, fmt.Sprintf("http://%s/callback", listener.Addr())}, nil
}

// await returns the authorization server's answer, from the browser or from the person, whichever brings it first.
func (c *callback) await(ctx context.Context, page string, person Person) (url.Values, error) {
	address, err := url.Parse(page)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" ||
		strings.ContainsFunc(page, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return nil, errors.New("its sign-in page has no web address")
	}
	state := address.Query().Get("state")
	answers := make(chan url.Values, 1)
	// Only this login knows the state, so no other page or program can end it.
	offer := func(answer url.Values) bool {
		if answer.Get("state") != state || answer.Get("code") == "" && answer.Get("error") == "" {
			return false
		}
		select {
		case answers <- answer:
		default:
		}
		return true
	}
	handler := http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if offer(request.URL.Query()) {
			_, _ = io.WriteString(w, "proceed-mcp has the answer. Close this page, and go back to the terminal.\n")
		} else {
			http.Error(w, "This address does not belong to the login that is waiting.", http.StatusBadRequest)
		}
	})
	server := &http.Server{ReadHeaderTimeout: requestTimeout, Handler: handler}
	go func() { _ = server.Serve(c) }() // pasting works without it
	defer shutDown(server)

	person.Show(page)
	ctx, cancel := context.WithTimeoutCause(ctx, signInTimeout, errors.New("nobody signed in within 15 minutes"))
	defer cancel()
	for {
		select {
		case answer := <-answers:
			if reason := answer.Get("error"); reason != "" {
				return nil, fmt.Errorf("the sign-in was refused: %s",
					strings.TrimSpace(reason+" "+answer.Get("error_description")))
			}
			return answer, nil
		case line := <-person.Pasted:
			line = strings.Trim(line, " \t\r\n\ufeff\"'<>")
			if line != "" && !offer(queryOf(line)) {
				person.Warn("that is not the address that this sign-in ended at; "+
					"paste the whole of the one that starts with %s", c.address)
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// queryOf does without the scheme, which address bars hide.
func queryOf(address string) url.Values {
	_, query, _ := strings.Cut(address, "?")
	query, _, _ = strings.Cut(query, "#")
	values, _ := url.ParseQuery(query) // what is malformed is left out
	return values
}

// shutDown lets the browser get its page. It does not wait for the spare connections that browsers open.
func shutDown(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = server.Shutdown(ctx)
}
