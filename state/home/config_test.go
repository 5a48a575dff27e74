package home

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"proceed-mcp/state/fault"
)

const sampleConfig = `{"schema_version":2,
"telegram":{"token_env":"PROCEED_TELEGRAM_BOT_TOKEN"},
"broker":{"port":43189},
"owners":[{"owner_id":"laptop","label":"Zoë's laptop"}]}
`

func TestFilesSurviveEditors(t *testing.T) {
	t.Parallel()
	h := newHome(t, "laptop")
	token := strings.Repeat("0f", 32) + "\n"
	for name, save := range map[string]func(string) string{
		"as written":     func(text string) string { return text },
		"BOM and CRLF":   func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"no last break":  strings.TrimSpace,
		"trailing comma": strings.NewReplacer("]}\n", ",],} // mine").Replace,
		"UTF-16": func(text string) string {
			saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return saved
		},
	} {
		check(t, os.WriteFile(h.path(ConfigName), []byte(save(sampleConfig)), 0o600))
		check(t, os.WriteFile(h.path(credentialsName, "owner.laptop.token"), []byte(save(token)), 0o600))
		if owner, err := h.Owner(""); err != nil || owner.Label != "Zoë's laptop" || owner.Credential[31] != 0x0f {
			t.Errorf("%s: got %v, %v", name, owner, err)
		}
	}
}

func TestAMistakeInTheConfigIsNamed(t *testing.T) {
	t.Parallel()
	const secret = "8100000001:AAmade-up"
	h := newHome(t)
	for _, test := range []struct{ old, new, words string }{
		{`"schema_version":2,`, `"schema_version":1,`, "schema_version must be 2"},
		{`"schema_version":2,`, `"schema_version":3,"new":1,`, "newer proceed-mcp"},
		{`43189`, `0`, "1 to 65535"},
		{`43189`, `65536`, "1 to 65535"},
		{`43189`, `"` + secret + `"`, `"/broker/port" must be a whole number`},
		{`"laptop"`, `7`, "must be text"},
		{sampleConfig, `[]`, "must be an object"},
		{`"owners":[`, `"owners":1,"x":[`, "must be a list"},
		{`43189}`, `43189]`, "line 3"},
		{`43189`, `43189,"port":1`, "line 3: duplicate"},
		{`"broker"`, `broker`, "line 3"},
		{`"token_env"`, `"token":"` + secret + `","token_env"`, `"/telegram/token" is not a setting`},
		{`PROCEED_TELEGRAM_BOT_TOKEN`, secret, "token_env must be"},
		{`"laptop"`, `"../laptop"`, "a-z"},
		{`Zoë's laptop`, ``, "label"},
		{`ë`, "\xeb", "UTF-8"},
		{`[`, `[{"owner_id":"laptop","label":"x"},`, "listed twice"},
		{sampleConfig, ``, "line 1"},
	} {
		check(t, os.WriteFile(h.path(ConfigName), []byte(strings.Replace(sampleConfig, test.old, test.new, 1)), 0o600))
		_, err := Open(h.Dir)
		wantFault(t, err, fault.InvalidArgument, test.words)
		if err != nil && strings.Contains(err.Error(), secret) {
			t.Errorf("it quotes a value: %v", err)
		}
	}
}
