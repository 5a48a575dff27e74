package doctor

import (
	"context"
	"os"
	"os/exec"
	"strings"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/state/snapshot"
)

// checkSnapshots reads all that the store holds.
func (e *examination) checkSnapshots(ctx context.Context) Check {
	if e.home == nil {
		return skipped(folderOpens)
	}
	store, err := snapshot.Open(e.dir)
	if err != nil {
		return stateFault(err)
	}
	if _, err := os.Stat(store.Dir()); err == nil {
		// The guard refuses a folder that other accounts can reach.
		if err := home.EnsurePrivateDir(store.Dir()); err != nil {
			return stateFault(err)
		}
	}
	health, err := store.Verify(ctx)
	if err != nil {
		return stateFault(err)
	}
	if len(health.Damaged) > 0 {
		return stateFault(fault.New(fault.StorageFailure,
			"these cannot be restored whole: %s; restore what you need, and remove each with proceed-mcp undo --forget",
			strings.Join(health.Damaged[:min(len(health.Damaged), 10)], ", ")))
	}
	var note string
	if store.Limits.Off {
		note = "; config.json has switched them off, so the guard asks instead"
	} else if _, err := exec.LookPath("git"); err != nil {
		note = "; git is not on the PATH, so every file counts as unsaved"
	}
	const mib = 1 << 20
	return passed("all are sound (snapshots: %d, MiB: %.1f of %d)%s", health.Snapshots, float64(health.Bytes)/mib,
		store.Limits.StoreBytes/mib, note)
}
