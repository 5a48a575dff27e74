package link_test

import (
	"strings"
	"testing"

	"proceed-mcp/state/mask"
	"proceed-mcp/wire/link"
)

func TestEveryTokenNamesItsOwnerAndIsMasked(t *testing.T) {
	t.Parallel()
	for n := range 500 {
		owner := []string{"ci", "default", "build_server-2", "the-team-that-looks-after-payments-in-production"}[n%4]
		token := (&link.Secret{byte(n), byte(n >> 8)}).NewToken(owner)
		if shown := mask.Text("Sign in with " + string(token)); token.Owner() != owner || strings.Contains(shown, string(token[len(token)-8:])) {
			t.Fatalf("a token of %s names %q, and shows as %s", owner, token.Owner(), shown)
		}
	}
}
