//go:build (namespaces || frameworks) && linux

package network_test

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

// outsideJail runs the calling test again where the only network is loopback and no process outlives it.
// It returns false in that second run.
func outsideJail(t *testing.T) bool {
	if interfaces, _ := net.Interfaces(); os.Getpid() == 1 && len(interfaces) == 1 {
		mustRun(t, "ip", "link", "set", "lo", "up")
		return false
	}
	again := exec.Command("unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc",
		os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
	again.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/sbin", rig.BinaryVariable + "=" + rigtest.Binary(t)}
	output, err := again.CombinedOutput()
	if t.Logf("%s", output); err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()+" ") {
		t.Errorf("the jailed run did not pass: %v", err)
	}
	return true
}

func mustRun(t *testing.T, words ...string) {
	t.Helper()
	if output, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", words, err, output)
	}
}
