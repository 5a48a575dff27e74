package broker_test

import (
	"flag"
	"os"
	"runtime/debug"
	"testing"

	"go.uber.org/goleak"
)

// TestMain fails the run if any broker of any test leaves a goroutine behind.
func TestMain(m *testing.M) {
	// The command line overrides these. just soak runs the models over a far wider range of seeds.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "25", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	// Each of the thousand starts of a broker leaves megabytes of garbage.
	debug.SetGCPercent(800)
	// settle tells tests apart by the labels in stack traces.
	if err := os.Setenv("GODEBUG", "tracebacklabels=1"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}
