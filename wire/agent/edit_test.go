package agent

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestADiffGivesBackBothTexts(t *testing.T) {
	t.Parallel()
	text := rapid.StringMatching(`([ab +-]{0,2}\r?\n?){0,300}`)
	for seed := range 300 {
		before, after := text.Example(seed), text.Example(seed+1000)
		diff := replacement{oldText: before, newText: after}.diff()
		if strings.HasSuffix(before, "\n") && strings.HasSuffix(after, "\n") {
			// A final line break that stays gets no line of its own.
			before, after = before[:len(before)-1], after[:len(after)-1]
		}
		sides := map[byte]string{}
		for line := range strings.Lines(diff) {
			for _, side := range []byte("-+") {
				if line[0] == side || line[0] == ' ' {
					sides[side] += line[1:]
				}
			}
		}
		if strings.TrimSuffix(sides['-'], "\n") != before || strings.TrimSuffix(sides['+'], "\n") != after {
			t.Fatalf("%q to %q gave\n%s", before, after, diff)
		}
	}
}
