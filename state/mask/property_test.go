package mask_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"proceed-mcp/state/mask"
)

type generator struct{ *rand.Rand }

func (g generator) pick(from ...string) string { return from[g.IntN(len(from))] }

// secret has letters and digits, and among them some of the extra characters.
func (g generator) secret(extra string) string {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	one := func(set string) string { return g.pick(strings.Split(set, "")...) }
	secret := one(lower) + one(digits) + one(upper) + one(digits)
	for range 2 + g.IntN(6) {
		secret += one(extra+lower[:1]) + one(digits) + one(lower+upper) + one(lower+upper+digits)
	}
	return secret
}

// form is a way to write a secret, with the characters that the secret may have there.
type form struct{ pattern, extra string }

const (
	bare   = "-_.+=@!#%^*~é密"
	quoted = bare + " /:,;&|<>(){}[]?"
)

func (g generator) fill(f form) (text, shown string) {
	pattern := strings.NewReplacer(
		"NAME", g.pick("PASSWORD", "PGPASSWORD", "DB_PASSWD", "API_KEY", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "APP_SECRET", "CREDENTIAL"),
		"name", g.pick("password", "passwd", "secret", "token", "api_key", "apiKey", "accessKey", "client_secret", "credential", "cookie"),
		"flag", g.pick("password", "token", "api-key", "client-secret", "access-key"),
		"Header", g.pick("X-API-Key:", "X-Auth-Token:", "Authorization: Bearer", "authorization: Basic", "api-key:"),
	).Replace(f.pattern)
	secret := g.secret(f.extra)
	if strings.Contains(pattern, "cookie") {
		secret = strings.ReplaceAll(secret, "=", "") // with one, it would be a list of cookies
	}
	return strings.Replace(pattern, "‹›", secret, 1), strings.Replace(pattern, "‹›", mask.Sign, 1)
}

func TestGeneratedCommandsLoseTheirSecretsAndNothingElse(t *testing.T) {
	t.Parallel()
	forms := []form{
		{`NAME=‹›`, bare}, {`export NAME=‹›`, bare}, {`NAME='‹›'`, quoted + `$"`}, {`env NAME="‹›"`, quoted + "'"}, {`$env:NAME = '‹›'`, quoted},
		{`app --flag=‹›`, bare}, {`app --flag ‹›`, bare}, {`app --flag "‹›"`, quoted}, {`mysql -p‹›`, bare}, {`sshpass -p '‹›'`, quoted},
		{`docker login -p ‹›`, bare}, {`curl -u me:‹›`, bare}, {`curl -u 'me:‹›'`, quoted}, {`curl -H 'Header ‹›'`, quoted},
		{`curl -H "Cookie: id=‹›"`, bare + "/"}, {`curl "https://example.com/?a=1&name=‹›&b=2"`, "-_.%"},
		{`curl -d '{"name":"‹›"}'`, quoted}, {`psql postgres://app:‹›@db.example.com/shop`, "-_+=!%^*~é密:$"},
		{`psql 'postgres://app:‹›@db.example.com/shop'`, "-_+=!#%^*~é:$,/?;&|()"},
	}
	g := generator{rand.New(rand.NewPCG(1, 2))}
	act := func() string {
		return g.pick("reboot", "rm -rf /srv/data", "./deploy.sh prod", "python3 run.py", "git push --force", "cat ~/.ssh/id_rsa", `echo "it's"`)
	}
	for range 4000 {
		text, shown := g.fill(forms[g.IntN(len(forms))])
		before := g.pick("", act()+"; ", act()+" && ", act()+"\n", "sudo ")
		after := g.pick("", " "+act(), ";"+act(), "&&"+act(), "|"+act(), "\n"+act(), " $("+act()+")", ">out/log", " 2>&1")
		if wantShown(t, before+text+after, before+shown+after); t.Failed() {
			return
		}
	}
}

func TestGeneratedFilesLoseTheirSecretsAndNothingElse(t *testing.T) {
	t.Parallel()
	forms := []form{
		{`NAME=‹›`, bare + "/"}, {`NAME="‹›"`, quoted}, {`name: ‹›`, bare}, {`name: '‹›'`, quoted}, {`name = ‹›`, bare}, {`name = "‹›"`, quoted},
		{`"name": "‹›",`, quoted}, {`ENV NAME ‹›`, bare}, {`name := "‹›"`, quoted}, {`Header ‹›`, "-_+="},
		{`url: https://hooks.slack.com/services/T01/B02/‹›`, ""},
	}
	g := generator{rand.New(rand.NewPCG(3, 4))}
	for range 2000 {
		var text, shown string
		lead, lineEnd := g.pick("", "  ", "+", "-", "+\t", "-    "), g.pick("\n", "\r\n")
		for range 3 {
			line, masked := g.fill(forms[g.IntN(len(forms))])
			other := lineEnd + lead + g.pick("port: 5432", "token_file = /run/token", "password: $OTHER", "token := next()") + lineEnd
			text, shown = text+lead+line+other, shown+lead+masked+other
		}
		if wantShown(t, text, shown); t.Failed() {
			return
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, marked := range secrets {
		text, _ := unmark(marked)
		f.Add(text)
	}
	for _, text := range inSight {
		f.Add(text)
	}
	f.Add("CAt>.env<<0\n0\r0\n")
	f.Add("--- a/.env\n+++ b/.env\n+A=b\n+kind: Secret\n+data:\n+  {\"a\":\"b\"}")
	f.Add(`{"path":".env","content":"A=b\nC='d'","kind":"Secret","data":{"value":"e"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		// With any hints, a text keeps its lines and its characters whole.
		var settings mask.Settings
		settings.AddFile(text)
		known := mask.Among(settings.Secrets(), text)
		for _, hints := range []mask.Hints{{Data: true, File: ".env", Tool: "put_secret", Known: known}, {Message: true, Known: known}} {
			stored, _ := hints.Hide(text)
			if strings.Count(stored, "\n") != strings.Count(text, "\n") || utf8.ValidString(text) && !utf8.ValidString(stored) {
				t.Fatalf("%q is stored as %q", text, stored)
			}
		}
		from := 0
		for _, r := range mask.Find(text) {
			if r.Start < from || r.End <= r.Start || r.End > len(text) {
				t.Fatalf("%v is out of order in %q", r, text)
			}
			from = r.End
			secret := text[r.Start:r.End]
			if utf8.ValidString(text) && !utf8.ValidString(secret) {
				t.Fatalf("%q splits a character of %q", secret, text)
			}
			if strings.ContainsAny(secret, "\r\n`") || strings.Contains(secret, "$(") || strings.Contains(secret, "${") {
				t.Fatalf("%q hides a line break or a substitution of %q", secret, text)
			}
			// Quotes and here-documents hold text that does not run.
			if !strings.ContainsAny(text, `"'`) && !strings.Contains(text, "<<") && strings.ContainsAny(secret, " \t;&|<>()") {
				t.Fatalf("%q hides an operator or a second word of %q", secret, text)
			}
		}
	})
}

// BenchmarkFind reads 1 MiB of ordinary texts, and of texts made to be slow.
func BenchmarkFind(b *testing.B) {
	for _, sample := range []struct{ name, unit string }{
		{"prose", "The broker sends each question to the chat, and waits until a person answers it.\n"},
		{"code", "\tif err := json.Unmarshal(data, &out); err != nil {\n\t\treturn fmt.Errorf(\"read %s: %w\", path, err)\n\t}\n"},
		{"json", `{"id": 12, "name": "notes", "tags": ["a", "b"], "text": "line one\nline \"two\""},` + "\n"},
		{"base64", keyLine + "\n"},
		{"words", "a "}, {"empty lines", "\n"}, {"cues", "password "}, {"blanks", " "}, {"quotes", `"a" `}, {"backslashes", `\`}, {"escapes", `"\\\"\\\\\\\"a=b\n`},
		{"assignments", "PASSWORD=hunter2 "}, {"names", "token="}, {"settings", "token: x "}, {"flags", "-u -p --token "},
		{"queries", "token=abc&"}, {"headers", `-H "Authorization: Bearer abc123" `}, {"urls", "a://b:"}, {"keys", "sk-" + madeUp + " "},
		{"blocks", begin + "\n" + keyLine + "\n"},
	} {
		text := strings.Repeat(sample.unit, 1<<20/len(sample.unit))
		b.Run(sample.name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				mask.Find(text)
			}
		})
	}
}
