package undo

import (
	"flag"
	"fmt"
	"testing"

	"proceed-mcp/wire/git/gittest"
	"proceed-mcp/wire/undo/undotest"
)

var seeds = flag.Int("seeds", 30, "how many random projects to destroy and restore")

func TestEveryByteComesBack(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			scene := undotest.New(gittest.Plain(t), seed)
			t.Logf("%q", scene.Command)
			f := newFixture(scene.Project)
			untouched, original := scene.World.Picture(), scene.Picture()

			kept := f.keep(f.act(scene.Only, scene.Paths...))
			same(t, scene.World.Picture(), untouched)
			scene.Run()
			if kept.ID != "" {
				f.undo(kept.ID)
			}
			same(t, scene.Picture(), original)
		})
	}
}
