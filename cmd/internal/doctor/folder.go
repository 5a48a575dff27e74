package doctor

import (
	"os"
	"path/filepath"

	"proceed-mcp/state/home"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/ledger"
)

const (
	folderOpens      = "the state folder opens"
	permissionsFixed = "the permissions are fixed"
)

// checkFolder reports a loose permission once, and not again for each check that it stops.
func (e *examination) checkFolder() (config, permissions, credentials Check) {
	var openErr error
	e.home, openErr = home.Open(e.dir)
	if _, err := os.Stat(filepath.Join(e.dir, home.ConfigName)); err != nil && openErr != nil {
		return stateFault(openErr), skipped(folderOpens), skipped(folderOpens)
	}
	auditErr := home.Audit(e.dir)
	switch {
	case openErr == nil:
		config = passed("%s, port %d", e.dir, e.home.Port)
	case auditErr == nil:
		config = stateFault(openErr)
	default:
		config = skipped(permissionsFixed)
	}
	if auditErr != nil {
		return config, stateFault(auditErr), skipped(permissionsFixed)
	}
	return config, passed("only this account can reach the state folder"), e.checkCredentials()
}

func (e *examination) checkCredentials() Check {
	if e.home == nil {
		return skipped(folderOpens)
	}
	owners, err := e.home.Owners()
	if err == nil && !e.home.Exported() {
		_, err = e.home.Control()
	}
	if err != nil {
		return stateFault(err)
	}
	return passed("all are readable (owners: %d)", len(owners))
}

func (e *examination) checkLock() Check {
	if e.home == nil {
		return skipped(folderOpens)
	}
	var err error
	switch e.pid, e.locked, err = e.home.Holder(); {
	case err != nil:
		return stateFault(err)
	case e.locked:
		return passed("held by %s", home.NamePID(e.pid))
	default:
		return passed("free")
	}
}

func (e *examination) checkJournal() Check {
	folder := journal.OSFolder(e.dir)
	if _, err := os.Stat(folder.Path(journal.Name)); err != nil && e.home == nil {
		return skipped(folderOpens)
	}
	report, err := ledger.Verify(folder)
	if err != nil {
		return stateFault(err)
	}
	e.journal = &report
	// Beside a running broker, a torn end is a write under way.
	if report.Torn > 0 && !e.locked {
		return passed("sound up to byte %d, where the last write was cut short; "+
			"the next start sets those %d bytes aside",
			report.End, report.Torn)
	}
	return passed("every frame is sound (requests: %d, bytes: %d)", report.Requests, report.End)
}
