package connect

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proceed-mcp/wire/settings"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

// layOut fills each ~ in a template with one of the gaps, and numbers the comments in them.
func layOut(random *rand.Rand, template string, gaps ...string) string {
	var text strings.Builder
	for i, part := range strings.Split(template, "~") {
		if i > 0 {
			text.WriteString(strings.ReplaceAll(gaps[random.IntN(len(gaps))], "N", fmt.Sprint(i)))
		}
		text.WriteString(part)
	}
	return text.String()
}

// checkRoundTrip connects and removes with no backup to lean on. The values and comments must come back.
func checkRoundTrip(t *testing.T, c Client, before string, valid func([]byte) error) {
	t.Helper()
	program, _ := filepath.Abs("proceed-mcp")
	s := Setup{Program: program, StateDir: "/it's", Gate: true, Hook: c.HookFile == c.ServerFiles[0], Guard: true}
	file := s.files(c)[0]
	gated, _, err := file.merge([]byte(before), settings.Newline([]byte(before)))
	if err != nil || valid(gated) != nil || strings.Count(string(gated), "--label") != 2 {
		t.Fatalf("%v, %v: %s\ngave %s", err, valid(gated), before, gated)
	}
	if again, _, err := file.merge(gated, "\n"); err != nil || !slices.Equal(again, gated) {
		t.Fatalf("%v: %s\nthen gave %s", err, gated, again)
	}
	after, _, err := editedFile("", c.Format, func(root settings.Table, notes *Notes) error {
		_, err := remover{s, c, file.Path, c.Format}.strip(root, settings.JSONNode{}, nil, notes)
		return err
	}).merge(gated, settings.Newline(gated))
	if err != nil || valid(after) != nil {
		t.Fatalf("%v, %v: %s\ngave %s", err, valid(after), gated, after)
	}
	was, _ := c.Format([]byte(before), "\n")
	is, _ := c.Format(after, "\n")
	if !settings.Same(was, is) {
		t.Fatal(cmp.Diff(before, string(after)))
	}
}

func TestAnyLayoutOfJSONComesBack(t *testing.T) {
	t.Parallel()
	const template = `~{~"mcpServers"~:~{~"a"~:~{~"args"~:~[~"]"~,~"//"~]~,~"command"~:~"a\""~}~,~"b"~:~{~"headers"~:~{~"A"~:~"b"~,~}~,~"url"~:~"https://b.example"~}~}~,` +
		`~"hooks"~:~{~"BeforeTool"~:~[~{~"hooks"~:~[~]~}~]~}~}~`
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		before := layOut(random, template, "", "", "", " ", "\n", "\n\t", " // N, ] \"\n", "/* N } */")
		checkRoundTrip(t, Clients["gemini"], before, func(text []byte) error {
			_, err := hujson.Parse(slices.Concat(text, []byte("\n")))
			return err
		})
	}
}

func TestAnyLayoutOfTOMLComesBack(t *testing.T) {
	t.Parallel()
	const local, remote = `{~args = [~"]"~,~'#'~]~,~command = "a"~}`, `{~http_headers = {~A = "b"~}~,~url = "https://b.example"~,~env_http_headers.C = "D"~}`
	random := rand.New(rand.NewPCG(1, 2))
	for _, template := range []string{
		"mcp_servers = {~a = " + local + "~,~b = " + remote + "~}~",
		"~[mcp_servers]~\n~a = " + local + "~\n~b = " + remote + "~",
		"mcp_servers.a.command = 'a'~\n~mcp_servers.b.bearer_token_env_var = 'T'~\n~mcp_servers.b.url = 'https://b.example'~\n[other]~",
		"[mcp_servers.b.http_headers]~\n~A = 'b'~\n~[mcp_servers.a]~\n~command = 'a'~\n~[mcp_servers.b]~\n~url = 'https://b.example'~",
	} {
		for range 50 {
			before := layOut(random, template, "", "", "", " ", "\n", " # N, ]\n", "\n  ")
			checkRoundTrip(t, Clients["codex"], before, func(text []byte) error { return toml.Unmarshal(text, new(map[string]any)) })
		}
	}
}
