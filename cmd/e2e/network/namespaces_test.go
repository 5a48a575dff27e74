//go:build namespaces && linux

package network_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

// These addresses exist only between the two namespaces that the test makes.
const brokerIP, agentIP = "192.0.2.1", "192.0.2.2"

// otherMachine makes a network namespace with a cable to this one, and returns the words that run a command there.
func otherMachine(t *testing.T, r *rigtest.Rig) []string {
	holder := r.Launch(r.Program("unshare", "--net", "sh", "-c", "echo ready; read -r never"))
	r.Expect(holder.Stdout, "ready")
	pid := strconv.Itoa(holder.Cmd.Process.Pid)
	there := []string{"nsenter", "--target", pid, "--net"}
	mustRun(t, "ip", "link", "add", "near", "type", "veth", "peer", "name", "far", "netns", pid)
	mustRun(t, "sh", "-ec", "ip address add "+brokerIP+"/24 dev near; ip link set near up")
	mustRun(t, append(there, "sh", "-ec", "ip address add "+agentIP+"/24 dev far; ip link set far up")...)
	return there
}

// startNginx runs the example's server block, with only its addresses and files changed.
func startNginx(t *testing.T, r *rigtest.Rig, cert, key string) *rig.Process {
	block, err := os.ReadFile("../../../examples/nginx.conf")
	r.Check(err)
	server := strings.NewReplacer("/etc/ssl/proceed/cert.pem", cert, "/etc/ssl/proceed/key.pem", key).Replace(string(block))
	var folders string
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		folders += fmt.Sprintf("%s_temp_path %s;", kind, filepath.Join(r.Dir, kind))
	}
	config := filepath.Join(r.Dir, "nginx.conf")
	text := "user root; daemon off; master_process off; pid nginx.pid; error_log stderr; events {} http { access_log off; " + folders + server + "}"
	r.Check(os.WriteFile(config, []byte(text), 0o600))
	nginx := r.Launch(r.Program("nginx", "-e", "stderr", "-p", r.Dir, "-c", config))
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if socket, err := net.Dial("tcp", brokerIP+":443"); err == nil {
			socket.Close()
			return nginx
		}
	}
	t.Fatalf("nginx did not start: %s", nginx.Stderr)
	return nil
}

func TestNamespacesOverTLS(t *testing.T) {
	if outsideJail(t) {
		return
	}
	r := rigtest.New(t)
	there := otherMachine(t, r)
	cert, key := writeCertificate(r, brokerIP)
	r.Init()
	r.Serve("--listen", brokerIP+":8443", "--tls-cert", cert, "--tls-key", key)
	r.Pair()
	api := r.NewAPI("https://"+brokerIP+":8443", "default")
	// A command there has the two variables and the issuer to trust, and no state folder.
	command := func(args ...string) *exec.Cmd {
		cmd := r.Program(there[0], append(append(there[1:], r.Binary), args...)...)
		cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.Home, "SSL_CERT_FILE=" + cert},
			api.Variables()...)
		return cmd
	}
	everyCommandAsks(t, r, "direct-restart", command, func() { r.Restart() })
	// The broker's goodbye is lost with the cable, so only the silence tells the clients.
	everyCommandAsks(t, r, "direct-cable", command, func() {
		mustRun(t, "ip", "link", "set", "near", "down")
		r.Restart()
		time.Sleep(3 * time.Second)
		mustRun(t, "ip", "link", "set", "near", "up")
	})

	r.Stop(r.Broker())
	r.Serve("--listen", "127.0.0.1:8080")
	nginx := startNginx(t, r, cert, key)
	api.URL = "https://" + brokerIP
	everyCommandAsks(t, r, "proxy-restart", command, func() {
		r.Broker().Kill()
		r.Expect(nginx.Stderr, "connect\\(\\) failed") // a client has had a 502
		r.Restart()
	})
	everyCommandAsks(t, r, "proxy-cut", command, func() {
		nginx.Kill()
		nginx = startNginx(t, r, cert, key)
	})

	// Longer than nginx lets a silent connection live.
	e2etest.SaveToolRules(r, "")
	patient := r.Launch(command("ask", "Take your time"))
	card := r.Card("Take your time")
	time.Sleep(65 * time.Second)
	r.Tap(card, "Approve")
	if got := r.Wait(patient); got.Code != 0 || strings.Contains(nginx.Stderr.String(), "timed out") {
		t.Errorf("%v\nnginx: %s", got, nginx.Stderr)
	}

	curl := r.Program(there[0], append(there[1:], "curl", "--cacert", cert, "-H", "Authorization: Bearer "+api.Token,
		"-X", "PUT", api.URL+"/v1/requests/k?wait=30", "--data", `{"action":"From curl"}`)...)
	asking := r.Launch(curl)
	r.Tap(r.Card("From curl"), "Approve")
	e2etest.WantText(t, r.Wait(asking).Stdout, `"resolution":"approved"`)
}
