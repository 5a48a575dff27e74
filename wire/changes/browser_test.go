//go:build browser

package changes_test

import (
	"testing"

	"proceed-mcp/wire/page/pagetest"
)

func TestThePageInABrowser(t *testing.T) {
	_, page := draw(t, awkward(t))
	view := pagetest.Open(t, "diff", []byte(page), pagetest.Phone)
	want(t, view.Text, true, "8 files changed, 1 commit", "<script>alert(1)</script>", "item.Price * item.Count", "logo.png", "min.js")
	want(t, view.Text, false, "hush")
}
