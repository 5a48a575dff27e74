package opencode

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/tailscale/hujson"

	"proceed-mcp/wire/agent/connect"
	"proceed-mcp/wire/settings"
)

func TestOpenCodeKeepsItsShape(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		before       string
		forced, isV1 bool
	}{
		{"", false, false},
		{"", true, true},
		{`{"mcp":{"timeout":{"execution":1}}}`, false, false},
		{`{"mcp":{"servers":{"a":{}}}}`, false, false},
		{`{"mcp":{"a":{"type":"local"}}}`, false, true},
	} {
		got, err := merged(t, test.forced, test.before)
		if err != nil || strings.Contains(got, `"enabled": true`) != test.isV1 || strings.Contains(got, `"codemode": false`) == test.isV1 {
			t.Errorf("%+v gave %s, %v", test, got, err)
		}
	}
}

func TestOpenCodeKeepsOneEntry(t *testing.T) {
	t.Parallel()
	const stale = `"proceed":{"command":["old"],"environment":{"A":"b"},"enabled":true,"codemode":false}`
	for _, test := range []struct {
		before, ours string
		v1           bool
		keys         []string
	}{
		{`{"servers":{` + stale + `}}`, "/mcp/proceed", true, []string{"proceed"}},
		{`{"servers":{"a":{} ,` + stale + `}}`, "/mcp/proceed", true, []string{"servers", "proceed"}},
		{`{"proceed":{},"servers":{` + stale + `}}`, "/mcp/proceed", true, []string{"proceed"}},
		{`{` + stale + `,"servers":{"a":{}}}`, "/mcp/servers/proceed", false, []string{"servers"}},
		{`{"servers":{"proceed":{}},` + stale + `}`, "/mcp/servers/proceed", false, []string{"servers"}},
	} {
		before := `{"mcp":` + test.before + `}`
		got, err := merged(t, test.v1, before)
		if err != nil || !jsontext.Value(got).IsValid() {
			t.Fatalf("%s gave %s, %v", before, got, err)
		}
		document, _ := hujson.Parse([]byte(got))
		parsed, _ := settings.JSON([]byte(got), "\n")
		if strings.Count(got, `"proceed"`) != 1 || document.Find(test.ours+"/environment/A") == nil || strings.Contains(got, "old") ||
			strings.Contains(got, "codemode") == test.v1 || !cmp.Equal(parsed.Root().Table("mcp").Keys(), test.keys) {
			t.Errorf("%s gave %s", before, got)
		}
		commented := strings.ReplaceAll(before, ":", ": // mine\n")
		if got, err := merged(t, test.v1, commented); err != nil || strings.Count(got, "// mine") != strings.Count(before, ":") {
			t.Errorf("%s gave %s, %v", commented, got, err)
		}
	}
}

// merged adds the five tools to a text, and checks that a second run changes nothing.
func merged(t *testing.T, v1 bool, before string) (string, error) {
	t.Helper()
	add := func(text string) (string, error) {
		document, err := settings.Parse([]byte(text), settings.JSON)
		if err != nil {
			return "", err
		}
		if err := addTools(connect.Setup{V1: v1}, document.Root(), new(connect.Notes)); err != nil {
			return "", err
		}
		after, err := settings.Pack(document, settings.JSON)
		return string(after), err
	}
	after, err := add(before)
	if again, _ := add(after); err == nil && again != after {
		t.Errorf("a second merge gives %q", again)
	}
	return after, err
}
