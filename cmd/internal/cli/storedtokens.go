package cli

import (
	"context"

	"proceed-mcp/wire/tokens"
)

// exportStoredTokens gives the broker what setup stored, unless the environment has it. It waits for a locked keychain,
// or until ctx ends. A broker with a terminal does not wait, since it can ask there.
func exportStoredTokens(ctx context.Context, dir stateDir, terminal bool) {
	store, err := tokens.For(string(dir))
	switch {
	case err != nil:
		return // without a home folder nothing is stored
	case terminal:
		err = store.Export(ctx)
	default:
		err = store.Await(ctx, func(locked error) { warn("%v; the broker starts when you unlock it", locked) })
	}
	if err != nil && ctx.Err() == nil {
		warn("the stored tokens are not used: %v", err)
	}
}
