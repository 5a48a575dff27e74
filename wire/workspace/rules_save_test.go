package workspace

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestRulesHoldWhileAnEditorHasMovedTheirFileAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		path := filepath.Join(dir, RulesFile)
		if err := os.WriteFile(path+"~", []byte(`{"rules":[{"command":"make deploy","then":"deny"}]}`), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(dir, time.Now(), time.Now()); err != nil {
			t.Fatal(err)
		}
		saved := make(chan error, 1)
		time.AfterFunc(10*time.Millisecond, func() { saved <- os.Rename(path+"~", path) })

		rules, err := LoadRules(dir)
		if saveErr := <-saved; err != nil || saveErr != nil || rules.Len() != 1 {
			t.Errorf("got %d rules and %v, with %v from the save; want the one rule", rules.Len(), err, saveErr)
		}
	})
}
