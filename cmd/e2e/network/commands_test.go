package network_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// writeCertificate saves a self-signed certificate for an address, and its key.
func writeCertificate(r *rigtest.Rig, ip string) (cert, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	r.Check(err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "broker"}, IPAddresses: []net.IP{net.ParseIP(ip)},
		NotAfter: time.Now().Add(time.Hour),
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	r.Check(err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	r.Check(err)
	cert, key = filepath.Join(r.Dir, "cert.pem"), filepath.Join(r.Dir, "key.pem")
	r.Check(os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}), 0o600))
	r.Check(os.WriteFile(cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600))
	return cert, key
}

// everyCommandAsks has ask, hook, gate and mcp wait through a mishap, and then obey a new rule.
// Command prepares one with only the two variables.
func everyCommandAsks(t *testing.T, r *rigtest.Rig, name string, command func(args ...string) *exec.Cmd, mishap func()) {
	t.Helper()
	e2etest.SaveToolRules(r, "")
	claude := e2etest.HookPoints()["claude pretool"]
	hook := func(line string, flags ...string) *rig.Process {
		cmd := command(append([]string{"hook", "claude"}, flags...)...)
		cmd.Stdin = strings.NewReader(claude.Running(r, line))
		return r.Launch(cmd)
	}
	gate := r.Connect(command(append([]string{"gate", "--label", "notes", "--pass-read-only", "--"},
		e2etest.NotesCommand("plain")...)...), rig.ClientOptions{})
	script, hooked := r.Launch(command("ask", "script "+name)), hook("make hook-"+name)
	gated := gate.Begin("write", e2etest.NoteText{Text: "gate " + name})
	tool := r.Connect(command("mcp"), rig.ClientOptions{}).Ask(rig.Question{ClientRequestID: "1", Action: "tool " + name})
	var cards []telegramtest.Message
	for _, text := range []string{"script ", "hook-", "gate ", "tool "} {
		cards = append(cards, r.Card(text+name))
	}
	mishap()
	for _, card := range cards {
		r.Tap(card, "Approve")
	}
	e2etest.WantAsked(t, r.Wait(script), 0, "approved\n")
	e2etest.WantVerdict(t, r.Wait(hooked), claude.Allow)
	e2etest.WantText(t, gated.Answer().Text, "wrote gate "+name)
	tool.Resolved(approval.Approved)

	e2etest.WantVerdict(t, r.Wait(hook("ls", "--guard")), "")
	e2etest.WantText(t, gate.Call("echo", e2etest.NoteText{Text: "free"}).Text, "free")
	e2etest.SaveToolRules(r,
		`{"command":"ls","then":"deny"}, {"tool":"notes/echo","then":"deny"}, {"action":"Late*","then":"deny"}`)
	e2etest.WantText(t, r.Wait(hook("ls", "--guard")).Stdout, `"deny"`, "rules forbid")
	e2etest.WantRefusal(t, gate.Call("echo", e2etest.NoteText{Text: "free"}), "rules forbid")
	e2etest.WantAsked(t, r.RunCommand(command("ask", "Late again")), 1, "rejected\n")
}

func TestEveryCommandAsksWithTwoVariables(t *testing.T) {
	t.Parallel()
	r, api := rigtest.Listening(t)
	everyCommandAsks(t, r, "restart", func(args ...string) *exec.Cmd { return elsewhere(r, api, args...) },
		func() { r.Restart() })

	if got := r.RunCommand(elsewhere(r, api, "notify", "The build is done")); got.Code != 0 {
		t.Error(got)
	}
	if got := r.RunCommand(elsewhere(r, api, "doctor")); got.Code != 0 ||
		!strings.Contains(got.Stdout, "accepts the token") {
		t.Error(got)
	}
	besideFolder := r.Command("doctor")
	besideFolder.Env = append(besideFolder.Env, api.Variables()...)
	e2etest.WantText(t, r.RunCommand(besideFolder).Stdout, "every frame is sound", "accepts the token")
	file := e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES}]}`)
	r.Fake.OnCard(func(card telegramtest.Message) { _, _ = r.Fake.Person.Tap(card, "Approve") })
	for _, want := range []string{"wrote hosted", "already started"} {
		hosted := elsewhere(r, api, "hosted", "answer", "--servers", file)
		hosted.Stdin = strings.NewReader(e2etest.HostedResponse("resp_1",
			e2etest.FunctionItem("call_1", "notes__write", "hosted")))
		e2etest.WantText(t, r.RunCommand(hosted).Stdout, want)
	}
}

func TestTheSettingsOpenAListenerWithTLSAndFollowARenewal(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux takes its trusted issuers from SSL_CERT_FILE")
	}
	r := rigtest.New(t)
	r.Init()
	address := r.ReserveAddress()
	cert, key := writeCertificate(r, "127.0.0.1")
	config := filepath.Join(r.StateDir, "config.json")
	text, err := os.ReadFile(config)
	r.Check(err)
	settings := fmt.Sprintf(`"listen":%q,"tls_cert":%q,"tls_key":%q,"port"`, address, cert, key)
	r.Check(os.WriteFile(config, []byte(strings.Replace(string(text), `"port"`, settings, 1)), 0o600))
	r.Expect(r.Serve().Stdout, "listening for tokens on https://"+address)
	r.Pair()
	api := r.NewAPI("https://"+address, "default")
	e2etest.WantOneDiagnostic(t, r.RunCommand(elsewhere(r, api, "notify", "Untrusted")), 3, "certificate")

	r.Env = append(r.Env, "SSL_CERT_FILE="+cert)
	for range 2 {
		if got := r.RunCommand(elsewhere(r, api, "notify", "Trusted")); got.Code != 0 {
			t.Fatal(got)
		}
		writeCertificate(r, "127.0.0.1")
	}
}
