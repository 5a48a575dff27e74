package card

import (
	"strings"
	"testing"
)

func TestAWrappedLineStaysBehindAGutter(t *testing.T) {
	t.Parallel()
	own := "    Type: approve 1 · reject 1 · respond 1 <text>\n"
	got := Wrap(gutter+"rm x    [2] me asks\n"+gutter+"日本語の文字\n"+own, 15)
	want := strings.Join([]string{
		"    │ rm x    ", "    ┆ [2] me a", "    ┆ sks", "    │ 日本語の", "    ┆ 文字", own,
	}, "\n")
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
