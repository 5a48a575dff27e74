package hook_test

import (
	"strconv"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

// everydaySecrets has the word Hush in each secret, and nowhere else.
const everydaySecrets = `PGPASSWORD=Hush4dor3xyz psql
mysql -pHushPw99 shop
curl -u admin:HushPw99 -H 'X-API-Key: Hush1b7e/44d2' https://example.com
curl -d '{"password": "Hush horse 77"}' https://hooks.slack.com/services/T01/B02/Hush0made1up2for3tests
psql 'postgres://app:p$1/Hush!@db.example.com/shop'
cat > .env <<END
API_TOKEN="Hush-made-up"
-----BEGIN PRIVATE KEY-----
MIIEvQIBADANBgkq0Made1Up2For3Tests/Hush+9w0BAQEFAASCBKcwggSjAgEA
-----END PRIVATE KEY-----
END
make finish`

func TestEverydaySecretsDoNotReachTheChat(t *testing.T) {
	t.Parallel()
	for name, ask := range map[string]func(*rigtest.Rig){
		"ask": func(r *rigtest.Rig) {
			cmd := r.Command("ask", "Run this script", "--details", "-")
			cmd.Stdin = strings.NewReader(everydaySecrets)
			r.Launch(cmd)
		},
		"hook command": func(r *rigtest.Rig) {
			e2etest.StartHook(r, e2etest.HookShell("PermissionRequest", everydaySecrets), "claude")
		},
		"hook write": func(r *rigtest.Rig) {
			input := `{"file_path":"/w/shop/.env","content":` + strconv.Quote(everydaySecrets) + `}`
			e2etest.StartHook(r, e2etest.HookEvent("PermissionRequest", "Write", input), "claude")
		},
		"gate": func(r *rigtest.Rig) { e2etest.OpenGate(r, "").Begin("write", e2etest.NoteText{Text: everydaySecrets}) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			ask(r)
			card := r.Card("make finish")
			e2etest.WantText(t, card.Text, "PGPASSWORD=▒▒▒▒ psql", "mysql -p▒▒▒▒ shop", "@db.example.com/shop", "cat > .env")
			r.Tap(card, "Reject")
			r.Closed(card)
			for _, message := range append(r.Fake.Messages(), card) {
				if strings.Contains(message.Text, "Hush") {
					t.Errorf("the chat got a secret:\n%s", message.Text)
				}
			}
		})
	}
}
