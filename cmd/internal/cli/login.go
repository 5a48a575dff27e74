package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/blocking"
	"proceed-mcp/wire/mcp/oauth"
	"proceed-mcp/wire/mcp/servers"
)

// remoteFlags name one remote server.
type remoteFlags struct {
	Servers string `help:"The servers file." type:"path" placeholder:"FILE"`
	Label   string `help:"The server_label to use, if the file lists several." placeholder:"L"`
	URL     string `help:"The server's address, in place of --servers." placeholder:"URL"`
}

func (f remoteFlags) choose() (*servers.File, *servers.Server, error) {
	if (f.Servers == "") == (f.URL == "") {
		return nil, nil, fault.New(fault.InvalidArgument, "name the server with either --servers or --url")
	}
	if f.URL != "" {
		server := &servers.Server{Label: f.Label, URL: f.URL}
		address, err := server.Address()
		if err != nil {
			return nil, nil, fault.New(fault.InvalidArgument, "%s",
				strings.ReplaceAll(err.Error(), "server_url", "--url"))
		}
		if server.Label == "" {
			server.Label = address.Host
		}
		return &servers.File{}, server, nil
	}
	file, err := servers.Load(f.Servers)
	if err != nil {
		return nil, nil, err
	}
	server, err := file.Choose(f.Label)
	if err == nil && server.URL == "" {
		err = fault.New(fault.InvalidArgument,
			"server %q is a command, and only a server_url has a login; pass its credentials in env", server.Label)
	}
	return file, server, err
}

type loginCmd struct {
	remoteFlags
	NoBrowser         bool     `help:"Only print the sign-in page's address."`
	Scope             []string `help:"Ask for only these scopes." placeholder:"A,B"`
	AcceptMetadata    bool     `help:"Go on although the authorization server names another issuer, or does not say that it supports PKCE."`
	ClientID          string   `help:"A client that you registered with the server, or the https address of its metadata." placeholder:"ID"`
	ClientSecretStdin bool     `help:"Read that client's secret from stdin."`
	Port              uint16   `help:"Come back to http://localhost:N/callback, as that client was registered." placeholder:"N"`
	ClientCredentials bool     `help:"Sign in as that client itself, with no browser."`
}

func (c *loginCmd) Run(ctx context.Context, dir stateDir) error {
	file, server, err := c.choose()
	if err != nil {
		return err
	}
	target, err := file.Resolve(server)
	if err != nil {
		return err
	}
	if !oauth.Applies(target) {
		return fault.New(fault.InvalidArgument, "server %q has an Authorization header, "+
			"so a login would not be used; remove that header first", server.Label)
	}
	typed := bufio.NewScanner(os.Stdin)
	client, err := c.client(ctx, typed)
	if err != nil {
		return err
	}
	pasted := make(chan string)
	show := func(page string) {
		fmt.Printf("Sign in to %q at this address:\n\n%s\n\n", server.Label, page)
		fmt.Println("In a browser on another machine, you will end at a page that does not load. " +
			"Paste its address here.")
		if !c.NoBrowser {
			openBrowser(page)
		}
		go func() {
			for typed.Scan() {
				pasted <- typed.Text()
			}
		}()
	}
	signIn := oauth.SignIn{
		StateDir: string(dir), Target: target, Local: server.Local, Client: client,
		Scopes: strings.Fields(strings.Join(c.Scope, " ")),
		Person: oauth.Person{Show: show, Pasted: pasted, Warn: warn}, AcceptMetadata: c.AcceptMetadata,
	}
	if err := signIn.Run(ctx); err != nil {
		return err
	}
	fmt.Printf("Signed in to %q. Gates that are running use this login from now on.\n", server.Label)
	return nil
}

func (c *loginCmd) client(ctx context.Context, typed *bufio.Scanner) (client oauth.Client, err error) {
	client = oauth.Client{ID: c.ClientID, Port: c.Port, Machine: c.ClientCredentials}
	switch {
	case c.ClientSecretStdin && c.ClientID == "":
		return client, fault.New(fault.InvalidArgument, "--client-secret-stdin needs --client-id")
	case c.ClientCredentials && !c.ClientSecretStdin:
		return client, fault.New(fault.InvalidArgument,
			"--client-credentials needs --client-id and --client-secret-stdin")
	case !c.ClientSecretStdin:
		return client, nil
	}
	client.Secret = strings.Trim(readClientSecret(ctx, typed), " \t\r\ufeff")
	if client.Secret == "" {
		err = fault.New(fault.InvalidArgument, "no client secret came on stdin")
	}
	return client, err
}

// readClientSecret returns one line, unechoed in a terminal, or "" if none comes.
func readClientSecret(ctx context.Context, typed *bufio.Scanner) string {
	read := func() (string, error) {
		typed.Scan()
		return typed.Text(), nil
	}
	stdin := int(os.Stdin.Fd())
	if echoing, err := term.GetState(stdin); err == nil {
		fmt.Fprint(os.Stderr, "Client secret: ")
		defer io.WriteString(os.Stderr, "\n") //nolint:errcheck // only ends the prompt's line
		defer term.Restore(stdin, echoing)    //nolint:errcheck // matters only after an interrupt
		read = func() (string, error) {
			secret, err := term.ReadPassword(stdin)
			return string(secret), err
		}
	}
	secret, _ := blocking.Call(ctx, read)
	return secret
}
