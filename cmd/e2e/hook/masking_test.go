package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// wantNoHush fails if the chat or the state folder has a secret. Each secret here has "hush" or 8392 in it.
func wantNoHush(t *testing.T, r *rigtest.Rig) {
	t.Helper()
	texts := r.Files()
	for _, message := range r.Fake.Messages() {
		if texts[fmt.Sprint("message ", message.ID)] = message.Text; message.Document != nil {
			texts[message.Document.Name] = string(message.Document.Content)
		}
	}
	for name, text := range texts {
		for _, sign := range []string{"hush", "83920174"} {
			if at := strings.Index(strings.ToLower(text), sign); at >= 0 && filepath.Ext(name) != ".key" {
				t.Errorf("%s has a secret: %q", name, text[max(0, at-60):min(len(text), at+40)])
			}
		}
	}
}

func prompt(tool, input string, args ...any) string {
	return e2etest.HookEvent("PermissionRequest", tool, fmt.Sprintf(input, args...))
}

func run(command string) string { return e2etest.HookShell("PermissionRequest", command) }

func write(path, content string) string {
	return prompt("Write", `{"file_path":%q,"content":%q}`, path, content)
}

// wantCards puts each event to the hook, and wants a card with the text that it maps to.
func wantCards(t *testing.T, r *rigtest.Rig, shown map[string]string) {
	t.Helper()
	for event, want := range shown {
		e2etest.StartHook(r, e2etest.InShop(r, event), "claude")
		r.Card(want)
	}
	wantNoHush(t, r)
}

func TestASecretFileShowsItsNamesAndNoValues(t *testing.T) {
	t.Parallel()
	const manifest = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: shop\ndata:\n  a: hush\n"
	const patch = "*** Begin Patch\n*** Update File: .env.local\n@@\n-OLD=hush\n+NEW=hush\n*** Add File: a.txt\n+B=plain\n"
	wantCards(t, rigtest.Paired(t), map[string]string{
		write(".pgpass", "db:5432:shop:app:hush"):                                             "+db:5432:shop:app:▒▒▒▒",
		write("config/master.key", "hush"):                                                    "config/master.key",
		write("k8s/shop.yaml", manifest):                                                      "+  name: shop\n+data:\n+  a: ▒▒▒▒",
		write(".env", "SMTP_PASS=hush mxnb plor hush\nA=hush"):                                "+SMTP_PASS=▒▒▒▒\n+A=▒▒▒▒",
		write(".env.example", "PORT=3000"):                                                    "+PORT=3000",
		write(".ssh/authorized_keys", "ssh-rsa AAAAB3 eve"):                                   "+ssh-rsa AAAAB3 eve",
		prompt("Edit", `{"file_path":".env","old_string":"ID=hush","new_string":"ID=hush2"}`): "-ID=▒▒▒▒\n+ID=▒▒▒▒",
		prompt("mcp__fs__write_file", `{"content":"MAIL=hush\nX=$(id)","path":".env"}`):       "MAIL=▒▒▒▒\nX=$(id)",
		run("cat >> .env <<'EOF'\nPIN=hush hush\nEOF\nmake"):                                  "PIN=▒▒▒▒\nEOF\nmake",
		run("apply_patch <<'EOF'\n" + patch + "EOF"):                                          "+NEW=▒▒▒▒\n*** Add File: a.txt\n+B=plain",
	})
}

func TestAValueBesideASecretsNameIsMasked(t *testing.T) {
	t.Parallel()
	wantCards(t, rigtest.Paired(t), map[string]string{
		prompt("mcp__web__browser_type", `{"element":"Password field","text":"hush"}`): "Password field",
		prompt("mcp__web__fill", `{"name":"Password","value":"hush"}`):                 `"name": "Password"`,
		prompt("mcp__vault__put_secret", `{"id":"stripe","value":"hush"}`):             `"id": "stripe"`,
		write("wp-config.php", `define('DB_PASSWORD','hush');`):                        `define('DB_PASSWORD','▒▒▒▒');`,
		write("jwt.js", `process.env.JWT_SECRET || 'hush'`):                            `JWT_SECRET || '▒▒▒▒'`,
		write("get.py", `get(url, auth=("admin","hush2026"))`):                         `auth=("admin","▒▒▒▒")`,
		run("aws ssm put-parameter --type SecureString --value hush"):                  "SecureString --value ▒▒▒▒",
		run("kubectl create secret generic db --from-literal=key=hush"):                "--from-literal=key=▒▒▒▒",
		run("echo hush | vercel env add DB_PASSWORD"):                                  "echo ▒▒▒▒ | vercel env add DB_PASSWORD",
		run("ROOT_PASSWORD=83920174 ./install"):                                        "ROOT_PASSWORD=▒▒▒▒ ./install",
		run("mycli -u app -phush shop"):                                                "mycli -u app -p▒▒▒▒ shop",
	})
}

func TestWhatIsBeingApprovedIsShown(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	saveInShop(r, ".env", "DB_PASSWORD=shop_orders\nA_TOKEN=hushXk9mP2vL8q\nB_TOKEN=halt-everything\nNODE_ENV=production\n")
	shown := map[string]string{
		prompt("mcp__wallet__send", `{"token":"USDC"}`): `"token": "USDC"`,
		write("en.json", `{"password":"Password"}`):     `{"password":"Password"}`,
	}
	for _, command := range []string{
		"gcloud secrets versions destroy 1 --secret=stripe-live", "./deploy production",
		"psql -c 'drop database shop_orders'", "ls; halt-everything now",
	} {
		shown[run(command)] = command
	}
	wantCards(t, r, shown)
}

func TestALastMessageLosesItsPasswords(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Env = append(r.Env, "LEGACY_KEY=hush4Xk9mP2vL8q")
	last := "The password is `hush`.\n\n| User | Password |\n|---|---|\n| ana | hush |\n\nIt answers to\nhush4Xk9mP2vL8q"
	event := fmt.Sprintf(`{"hook_event_name":"Stop","session_id":"s1","cwd":"/w/shop","last_assistant_message":%q}`, last)
	e2etest.StartHook(r, event, "claude", "--follow")
	e2etest.WantText(t, r.Card("The password is `▒▒▒▒`.").Text, "| ana | ▒▒▒▒ |", "answers to\n▒▒▒▒")
	wantNoHush(t, r)
}

func saveInShop(r *rigtest.Rig, name, text string) (shop string) {
	shop = filepath.Join(r.Home, "shop")
	r.Check(os.MkdirAll(filepath.Join(shop, ".git"), 0o700))
	r.Check(os.WriteFile(filepath.Join(shop, ".git", "HEAD"), []byte("ref: refs/heads/main\n"), 0o600))
	r.Check(os.MkdirAll(filepath.Dir(filepath.Join(shop, name)), 0o700))
	r.Check(os.WriteFile(filepath.Join(shop, name), []byte(text), 0o600))
	return shop
}

func TestAKnownSecretIsMaskedWhereverItAppears(t *testing.T) {
	t.Parallel()
	// A word that is named as a secret, a random value in a nested file, and one of the environment.
	const text, shown = "use hushhushhush and x/hush9Qm2Lp7Rt4 or hush4Xk9mP2vL8q on production", "use ▒▒▒▒ and x/▒▒▒▒ or ▒▒▒▒ on production"
	for name, ask := range map[string]func(*rigtest.Rig){
		"hook":   func(r *rigtest.Rig) { e2etest.StartHook(r, e2etest.InShop(r, run("./tool "+text)), "claude") },
		"gate":   func(r *rigtest.Rig) { e2etest.OpenGate(r, "").Begin("write", e2etest.NoteText{Text: text}) },
		"ask":    func(r *rigtest.Rig) { r.Start("ask", text, "--context", text) },
		"notify": func(r *rigtest.Rig) { r.Start("notify", text) },
		"tools":  func(r *rigtest.Rig) { r.MCP().Ask(rig.Question{ClientRequestID: "1", Action: text}) },
		"hosted": func(r *rigtest.Rig) {
			item := fmt.Sprintf(`{"type":"mcp_approval_request","id":"a","server_label":"s","name":"t","arguments":%q}`, `{"a":"`+text+`"}`)
			e2etest.StartHosted(r).Feed(e2etest.HostedResponse("resp_1", item))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			saveInShop(r, ".env", "\uFEFFDB_PASSWORD=\"hushhushhush\"\r\nNODE_ENV=production\r\n")
			r.WorkDir = saveInShop(r, "apps/api/.env.local", "VENDOR=hush9Qm2Lp7Rt4")
			r.Env = append(r.Env, "LEGACY=hush4Xk9mP2vL8q")
			ask(r)
			r.Message(func(m telegramtest.Message) bool { return strings.Contains(m.Text, shown) })
			wantNoHush(t, r)
		})
	}
}

func TestALongCommandsSummaryHasNoHalfOfASecret(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	secret := "hush" + strings.Repeat("4Xk9mP2vL8q", 8)
	r.Env = append(r.Env, "LEGACY="+secret)
	wantCards(t, r, map[string]string{run("./tool " + strings.Repeat("x", 150) + " " + secret + " last"): "▒▒▒▒ last"})
}

func TestTheCallerGetsItsOwnTextBackAndPruneMasksADeliveredReply(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	tools := r.MCP()
	question := tools.Prepare().Question("Set PASSWORD=hush1")
	call := tools.Ask(question)
	card := r.Card("Set PASSWORD=▒▒▒▒")
	wantNoHush(t, r)

	other := question
	other.Action = "Set PASSWORD=hush2"
	tools.Ask(other).Failed(fault.IdempotencyConflict)

	r.Respond(card, "Use PASSWORD=hush3")
	if got := call.Resolved(approval.Responded); got.Action != question.Action || *got.ResponseText != "Use PASSWORD=hush3" {
		t.Errorf("the caller got %q and %q", got.Action, *got.ResponseText)
	}
	e2etest.AwaitStatus(r, `"returned"`, true)
	r.Stop(r.Broker())
	e2etest.WantText(t, r.Succeed("prune", "--older-than", "90d"), "kept 1")
	for name, text := range r.Files() {
		if strings.Contains(text, "hush") {
			t.Errorf("%s still has a secret", name)
		}
	}
	r.Serve()
	e2etest.WantText(t, r.Succeed("history", "--json"), "Use PASSWORD=▒▒▒▒")
}
