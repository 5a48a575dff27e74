package connect_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestRemoveRestoresEveryByte(t *testing.T) {
	forEachSample(t, func(t *testing.T, r *rigtest.Rig, c e2etest.SampleClient, sample string) {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
		r.Check(err)
		comment := "// Only this"
		if c.Name == "codex" {
			comment = "# Only this"
		}
		for _, text := range []string{"\uFEFF" + strings.ReplaceAll(strings.TrimSpace(sample), "\n", "\r\n"), wide, comment, "", sample} {
			e2etest.PutInHome(r, c.File, text)
			c.ConnectAll(r)
			r.Succeed("connect", c.Name, "--remove", "--write")
			wantHome(t, r, map[string]string{c.File: text})
		}
		e2etest.WantText(t, r.Succeed("connect", c.Name, "--remove", "--write"), "nothing that connect wrote")
		wantHome(t, r, map[string]string{c.File: sample})

		r.Check(os.Remove(filepath.Join(r.Home, c.File)))
		c.ConnectAll(r)
		connected := homeFiles(r)
		e2etest.WantText(t, r.Succeed("connect", c.Name, "--remove"), "The proceed server goes", "Nothing was changed")
		wantHome(t, r, connected)
		r.Succeed("connect", c.Name, "--remove", "--write")
		wantHome(t, r, map[string]string{})
	})
}

func TestRemoveKeepsLaterEdits(t *testing.T) {
	forEachSample(t, func(t *testing.T, r *rigtest.Rig, c e2etest.SampleClient, before string) {
		edit := func(text string) string {
			text = strings.NewReplacer("s3cret", "n3w-key", "tracker.example", "moved.example", `"-y"`, `"--yes"`).Replace(text)
			if c.Name == "codex" {
				return "added = 1 # by hand\n" + strings.Replace(text, `path = "a"`, `path = "c"`, 1)
			}
			return strings.Replace(text, "{", "{\"added\": 1, /* by hand */", 1)
		}
		comments := regexp.MustCompile(`(?m)(?:^|\s)((?://|#) .*|/\*.*\*/)`)
		for _, backups := range []bool{true, false} {
			e2etest.PutInHome(r, c.File, before)
			c.ConnectAll(r)
			e2etest.PutInHome(r, c.File, edit(homeFiles(r)[c.File]))
			want := edit(before)
			if !backups {
				for name := range maps.Keys(homeFiles(r)) {
					if strings.HasSuffix(name, ".bak") {
						r.Check(os.Remove(filepath.Join(r.Home, name)))
					}
				}
				// Only a backup knows which of two equal spellings the entry had.
				want = strings.NewReplacer("streamable-http", "http", "httpUrl", "url", `"args": [],`, "", `"headers": {}`, "").Replace(want)
			}
			r.Succeed("connect", c.Name, "--remove", "--write")
			got := homeFiles(r)[c.File]
			if diff := cmp.Diff(c.Decode(r, want), c.Decode(r, got)); diff != "" {
				t.Errorf("with backups: %t\n%s", backups, diff)
			}
			for _, comment := range comments.FindAllStringSubmatch(want, -1) {
				if strings.Count(got, comment[1]) != 1 {
					t.Errorf("%q is not once in %s", comment[1], got)
				}
			}
		}
	})
}

func TestRemoveKeepsTheLayoutAroundAnEdit(t *testing.T) {
	forEachSample(t, func(t *testing.T, r *rigtest.Rig, c e2etest.SampleClient, before string) {
		if c.Name == "codex" || c.Name == "gemini" {
			t.Skip("comments among headers move above them")
		}
		c.ConnectAll(r)
		e2etest.PutInHome(r, c.File, "// By hand\n"+homeFiles(r)[c.File])
		r.Succeed("connect", c.Name, "--remove", "--write")
		if diff := cmp.Diff("// By hand\n"+before, homeFiles(r)[c.File]); diff != "" {
			t.Error(diff)
		}
	})
}

func TestRemovePutsBackWhatConnectReplaced(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	gate := `{"command":` + strconv.Quote(r.Binary) + `,"args":["gate","--label","a","--state-dir",` + strconv.Quote(r.Home) + `,"--","a"]}`
	before := map[string]string{
		".cursor/mcp.json":     `{"mcpServers":{"proceed":{"command":"node", "args":[ "old.js" ]},"a":` + gate + `}}`,
		".cursor/hooks.json":   `{"version":1,"hooks":{"preToolUse":[],"stop":[{"command":"tee log | proceed-mcp hook cursor"}]}}`,
		".cursor/mcp.json.bak": "the person's own",
	}
	for name, text := range before {
		e2etest.PutInHome(r, name, text)
	}
	r.Succeed("connect", "cursor", "--hook", "--write")
	e2etest.WantText(t, r.Succeed("connect", "cursor", "--remove", "--write"), `"stop" hook runs proceed-mcp, but`)
	wantHome(t, r, before)
}

func TestRemoveBacksUpWhatThePersonAddedToOurs(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Succeed("connect", "codex", "--write")
	edited := homeFiles(r)[".codex/config.toml"] + "env = { HTTPS_PROXY = 'mine' }\n"
	e2etest.PutInHome(r, ".codex/config.toml", edited)
	e2etest.WantText(t, r.Succeed("connect", "codex", "--remove", "--write"), "The backup has them")
	wantHome(t, r, map[string]string{".codex/config.toml.bak": edited})
}

func TestRemoveTakesGeminisPolicyWithTheHook(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	const file = ".gemini/policies/proceed.toml"
	_, policy, _ := strings.Cut(r.Succeed("connect", "gemini", "--hook", "--write"), "--approval-mode auto_edit:")
	policy, _, _ = strings.Cut(policy, "There is no broker")
	e2etest.PutInHome(r, file, policy)
	r.Succeed("connect", "gemini", "--remove", "--write")
	wantHome(t, r, map[string]string{})
	e2etest.PutInHome(r, file, policy+"# Mine")
	e2etest.WantText(t, r.Succeed("connect", "gemini", "--remove", "--write"), "run unasked")
	wantHome(t, r, map[string]string{file: policy + "# Mine"})
}

func TestRemovePassesOverABrokenFileOnlyIfItIsNotOurs(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Succeed("connect", "claude", "--hook", "--write")
	e2etest.PutInHome(r, ".claude/settings.json", homeFiles(r)[".claude/settings.json"]+"}")
	before := homeFiles(r)
	if result := r.Run("connect", "claude", "--remove", "--write"); result.Code != 2 || !strings.Contains(result.Stderr, "settings.json") {
		t.Error(result)
	}
	wantHome(t, r, before)
	e2etest.PutInHome(r, ".claude/settings.json", "{")
	r.Succeed("connect", "claude", "--remove", "--write")
	wantHome(t, r, map[string]string{".claude/settings.json": "{"})
}

// oldClaudeFiles is what version 0.1.0 left for connect claude --hook --write, on a file of one line.
func oldClaudeFiles(program, stateDir string) map[string]string {
	hooks := `"hooks": [
          {
            "type": "command",
            "command": "'` + filepath.ToSlash(program) + `' hook claude --expires 1h --state-dir '` + filepath.ToSlash(stateDir) + `'",
            "timeout": 3660
          }
        ]`
	return map[string]string{
		".claude.json.bak": `{"mine":1}`,
		".claude.json": `{"mine":1,
  "mcpServers": {
    "proceed": {
      "type": "stdio",
      "command": ` + strconv.Quote(program) + `,
      "args": ["mcp", "--state-dir", ` + strconv.Quote(stateDir) + `],
      "timeout": 86460000
    }
  }
}`,
		".claude/settings.json": `{
  "hooks": {
    "PermissionRequest": [
      {
        ` + hooks + `
      }
    ],
    "PreToolUse": [
      {
        "matcher": "AskUserQuestion",
        ` + hooks + `
      }
    ]
  }
}
`,
	}
}

func TestRemoveUndoesTheFirstRelease(t *testing.T) {
	t.Parallel()
	for _, upgraded := range []bool{false, true} {
		r := rigtest.New(t)
		for name, text := range oldClaudeFiles(filepath.Join(r.Dir, "my downloads", "proceed_linux_amd64"), filepath.Join(r.Dir, "old state")) {
			e2etest.PutInHome(r, name, text)
		}
		if upgraded {
			r.Succeed("connect", "claude", "--hook", "--write")
			if settings := homeFiles(r)[".claude/settings.json"]; strings.Contains(settings, "downloads") {
				t.Error(settings)
			}
		}
		r.Succeed("connect", "claude", "--remove", "--write")
		wantHome(t, r, map[string]string{".claude.json": `{"mine":1}`})
	}
}

func TestEachChoiceOfHooksReplacesTheLast(t *testing.T) {
	t.Parallel()
	for _, client := range []string{"claude", "codex", "gemini", "cursor", "copilot", "opencode"} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			r := rigtest.New(t)
			hooks := func(flags ...string) (words []string) {
				r.Succeed(append([]string{"connect", client, "--hook", "--write"}, flags...)...)
				for name, text := range homeFiles(r) {
					if !strings.HasSuffix(name, ".bak") {
						words = append(words, strings.Fields(strings.NewReplacer(",", " ", "[", " ", "]", " ").Replace(text))...)
					}
				}
				// Events may have changed places.
				return slices.Sorted(slices.Values(words))
			}
			has := func(words []string, flag string) bool { return strings.Contains(strings.Join(words, " "), flag) }
			usual := hooks()
			if other := hooks("--no-guard", "--follow", "--state-dir", filepath.Join(r.Dir, "it's")); has(other, "--guard") || !has(other, "--follow") {
				t.Error(other)
			}
			if again := hooks(); !has(again, "--guard") || !has(again, "--follow") {
				t.Errorf("connecting again dropped --follow: %v", again)
			}
			if diff := cmp.Diff(usual, hooks("--no-follow")); diff != "" || !has(usual, "--guard") || has(usual, "--follow") {
				t.Errorf("%s\nin %v", diff, usual)
			}
			r.Succeed("connect", client, "--remove", "--write")
			wantHome(t, r, map[string]string{})
		})
	}
}

func TestRemoveGivesBackAServerAsItWasBeforeItsGate(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ client, file, first, later string }{
		{"claude", ".claude.json", `"a":{"type":"sse","url":"https://a.example/sse"}`, `"a":{"type":"http","url":"https://a.example/mcp"}`},
		{"gemini", ".gemini/settings.json", `"a":{"command":"a"}`, `"b":{"httpUrl":"https://b.example/mcp"}`},
		{"copilot", ".copilot/mcp-config.json", `"a":{"command":"a"}`, `"b":{"command":"b","args":[]}`},
	} {
		t.Run(c.client, func(t *testing.T) {
			t.Parallel()
			r := rigtest.New(t)
			e2etest.PutInHome(r, c.file, `{"mcpServers":{`+c.first+`}}`)
			r.Succeed("connect", c.client, "--write")
			e2etest.PutInHome(r, c.file, strings.Replace(homeFiles(r)[c.file], c.first, c.later, 1))
			e2etest.WantText(t, r.Succeed("connect", c.client, "--gate", "--write"), "goes behind the gate")
			r.Succeed("connect", c.client, "--gate", "--pass-read-only", "--write")
			r.Succeed("connect", c.client, "--remove", "--write")
			if got := homeFiles(r)[c.file]; got != `{"mcpServers":{`+c.later+`}}` {
				t.Error(got)
			}
		})
	}
}

func TestRemoveKeepsLaterEditsToAGateThatThePersonMade(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	const file = ".cursor/mcp.json"
	before := `{"mcpServers":{"a":{"command":` + strconv.Quote(r.Binary) + `,"args":["gate","--label","a","--pass-read-only","--state-dir",` + strconv.Quote(r.Home) + `,"--","a","/"]}}}`
	edit := strings.NewReplacer(`"--pass-read-only",`, "", `"/"`, `"/srv"`).Replace
	e2etest.PutInHome(r, file, before)
	r.Succeed("connect", "cursor", "--write")
	e2etest.PutInHome(r, file, edit(homeFiles(r)[file]))
	r.Succeed("connect", "cursor", "--remove", "--write")
	if got := homeFiles(r)[file]; got != edit(before) {
		t.Error(got)
	}
}
