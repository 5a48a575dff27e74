package hosted

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/policy/rules"
	"proceed-mcp/wire/mcp/servers"
)

// outline gives the response id or the error code of each line that input gets.
func outline(t *testing.T, input io.Reader) (got []string) {
	t.Helper()
	var output bytes.Buffer
	if err := (&Answerer{Locals: &Locals{}}).Serve(t.Context(), input, &output); err != nil {
		t.Fatal(err)
	}
	for text := range bytes.Lines(output.Bytes()) {
		var answer struct {
			followUp
			Error fault.Error `json:"error"`
		}
		if err := json.Unmarshal(text, &answer); err != nil {
			t.Fatal(err)
		}
		got = append(got, answer.PreviousResponseID+string(answer.Error.Code))
	}
	return got
}

func TestEachInputGetsOneLine(t *testing.T) {
	t.Parallel()
	const a, b, bad = `{"id":"a","output":[]}`, `{"id":"b","output":[]}`, string(fault.InvalidArgument)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(a + "\r\n" + b)
	for input, want := range map[string][]string{
		"":                                       nil,
		a + b:                                    {"a", "b"},
		"\uFEFF{\r\n \"id\":\"a\",\r\n" + a[10:]: {"a"},
		utf16:                                    {"a", "b"},
		"[] 7 {} " + a:                           {bad, bad, bad, "a"},
		a + "\nnot json\n<html>\n" + b:           {"a", bad, bad, "b"},
		`{"id":"cut` + "\n" + b:                  {bad, "b"},
		`{"id":"cut"` + "\n" + b:                 {bad, "b"},
		"oops\n " + b:                            {bad, "b"},
		a + `{"id":`:                             {"a", bad},
		"{\n  oops:\n  " + a + "\n}\n" + b:       {bad, "b"},
		`{"id":"a","id":"b","output":[]}`:        {bad},
		`{"id":"a","output":[{"type":"mcp_approval_request"}]}`:                                 {bad},
		`{"id":"a","output":` + strings.Repeat("[", 1000) + strings.Repeat("]", 1000) + "}" + b: {string(fault.LimitExceeded), "b"},
	} {
		for _, reader := range []io.Reader{strings.NewReader(input), iotest.OneByteReader(strings.NewReader(input))} {
			if got := outline(t, reader); !slices.Equal(got, want) {
				t.Errorf("%.80q got %q, want %q", input, got, want)
			}
		}
	}
}

func TestAnOversizedInputIsRefusedAndTheNextAnswered(t *testing.T) {
	t.Parallel()
	const limit = 10_000
	fits := `"` + strings.Repeat("x", limit-2) + `"`
	input := newValueReader(strings.NewReader(fits+"\r\n["+fits+",\n {}]\n"+fits), limit)
	for _, want := range []string{fits, "", fits} {
		if got, err := input.next(); string(got) != want || fault.Is(err, fault.LimitExceeded) != (want == "") {
			t.Fatalf("got %d bytes and %v, want %d", len(got), err, len(want))
		}
	}
}

func TestRemotePolicyInEachProvidersForm(t *testing.T) {
	t.Parallel()
	const always = `"require_approval":"always"`
	unreachable := func(context.Context, *servers.Target) (*servers.Catalog, error) { return nil, io.EOF }
	for _, c := range []struct{ policy, openAI, azure string }{
		{`{}`, always, always},
		{`{"require_approval":"never"}`, `"require_approval":"never"`, `"require_approval":"never"`},
		{`{"require_approval":{"never":[]}}`, always, always},
		{`{"require_approval":{"always":["a"]}}`, `{"always":{"tool_names":["a"]}}`, `{"always":{"tool_names":["a"]}}`},
		{`{"require_approval":{"always":["a"],"never":["a","b"]}}`, `:{"never":{"tool_names":["b"]}}`, `:{"never":{"tool_names":["b"]}}`},
		{`{"require_approval":{"always":["a"],"never":["a"]}}`, always, always},
		{`{"require_approval":{"always":[],"never":{"read_only":true}}}`, `:{"never":{"read_only":true}}`, `:{"never":{"read_only":true}}`},
		{`{"require_approval":{"always":["a"],"never":{"read_only":true}}}`, `{"always":{"tool_names":["a"]},"never":{"read_only":true}}`, `{"always":{"tool_names":["a"]},"never":{"read_only":true}}`},
		{`{"allowed_tools":{"tool_names":["a"]}}`, `"allowed_tools":["a"]`, `"allowed_tools":["a"]`},
		{`{"allowed_tools":[]}`, "[]", "[]"},
		{`{"project_connection_id":"work"}`, `not in "connections"`, `"project_connection_id":"work"`},
	} {
		server := servers.Server{Label: "far", URL: "https://tracker.example/mcp"}
		if err := json.Unmarshal([]byte(c.policy), &server); err != nil {
			t.Fatal(err)
		}
		for azure, want := range map[bool]string{false: c.openAI, true: c.azure} {
			describer := Describer{File: &servers.File{Servers: []servers.Server{server}}, Locals: &Locals{}, List: unreachable, Azure: azure, Warn: t.Logf}
			tools, err := describer.Tools(t.Context())
			_ = tools.Compact()
			got := string(tools)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, want) || want == "[]" && got != want {
				t.Errorf("%s, azure %v: got %s, want %s", c.policy, azure, got, want)
			}
		}
	}
}

func TestOnlyListedToolsThatNoRuleMatchesRunUnasked(t *testing.T) {
	t.Parallel()
	set, err := rules.Parse([]byte(`{"rules":[{"tool":"far/delete*","then":"deny"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	server := servers.Server{Label: "far", URL: "https://tracker.example/mcp"}
	server.Approval.Always = &servers.Filter{Names: []string{"create"}}
	list := func(context.Context, *servers.Target) (*servers.Catalog, error) {
		return servers.NewCatalog([]servers.Tool{{Name: "search"}, {Name: "create"}, {Name: "Delete_all"}}), nil
	}
	describer := Describer{File: &servers.File{Servers: []servers.Server{server}}, Locals: &Locals{}, Rules: set, List: list}
	tools, err := describer.Tools(t.Context())
	if _ = tools.Compact(); !strings.Contains(string(tools), `"require_approval":{"never":{"tool_names":["search"]}}`) {
		t.Errorf("got %s, %v", tools, err)
	}
}

func TestLabelsMustGiveDistinctFunctionNames(t *testing.T) {
	t.Parallel()
	for second, ok := range map[string]bool{"a_b": true, "a__b": false, "a_": false, "my files": false} {
		_, err := NewLocals(&servers.File{Servers: []servers.Server{{Label: "a", Command: "x"}, {Label: second, Command: "x"}}}, Client{})
		if (err == nil) != ok {
			t.Errorf("%q: %v", second, err)
		}
	}
	long := strings.Repeat("x", 100)
	names := []string{functionName("a", "b.c"), functionName("a", "b/c"), functionName("a", "b_c"), functionName("a", long+"1"), functionName("a", long+"2")}
	for i, name := range names {
		if len(name) > maxFunctionName || regexp.MustCompile(`[^A-Za-z0-9_-]`).MatchString(name) || slices.Index(names, name) != i {
			t.Errorf("%q is too long, not allowed or taken", name)
		}
	}
}

func TestEverySpellingOfThisMachineIsLocal(t *testing.T) {
	t.Parallel()
	for host, want := range map[string]bool{
		"LocalHost.:80": true, "app.localhost": true, "127.9.9.9": true, "[::1]": true, "[::ffff:127.0.0.1]": true, "0.0.0.0": true, "[::]": true,
		"localhost.example": false, "192.0.2.1": false,
	} {
		if got, err := isLocal(&servers.Server{URL: "http://" + host}); got != want || err != nil {
			t.Errorf("%s: %v, want %v", host, err, want)
		}
	}
}

func TestAToolsOutputIsNeverEmpty(t *testing.T) {
	t.Parallel()
	for result, want := range map[string]string{
		`{"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]}`: `"a\nb"`,
		`{"content":[],"structuredContent":{"n":12345678901234567890}}`:       `"{\"n\":12345678901234567890}"`,
		`{"content":[{"type":"resource_link","uri":"x"}]}`:                    `"{\"type\":\"resource_link\",\"uri\":\"x\"}"`,
		`{"content":[{"type":"image","mimeType":"image/png","data":"AA=="}]}`: `[{"type":"input_image","image_url":"data:image/png;base64,AA=="}]`,
		`{"content":[],"isError":true}`:                                       `"The tool reported an error."`,
		`null`:                                                                `"The tool ran and returned nothing."`,
	} {
		if got := toolOutput([]byte(result)); string(got) != want {
			t.Errorf("%s gave %s, want %s", result, got, want)
		}
	}
}
