//go:build unix

package upkeep_test

import (
	"syscall"
	"testing"

	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestAHangUpStopsTheBrokerUnlessItRunsUnderNohup(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Stop(r.Broker())
	serve := r.ServeCommand()
	nohup := r.Program("nohup", serve.Args...)
	nohup.Env = serve.Env
	broker := r.Launch(nohup)
	r.Expect(broker.Stdout, "broker ready")
	r.Check(broker.Cmd.Process.Signal(syscall.SIGHUP))
	asking := r.Start("ask", "Still there?")
	r.Tap(r.Card("Still there?"), "Approve")
	if result := r.Wait(asking); result.Code != 0 {
		t.Errorf("after a hang-up under nohup: %v", result)
	}
	r.Stop(broker)

	broker = r.Serve()
	r.Check(broker.Cmd.Process.Signal(syscall.SIGHUP))
	r.Expect(broker.Stdout, "broker stopped")
}
