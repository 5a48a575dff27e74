package oauth

import (
	"context"
	"fmt"
)

// renewal is a login, and how one request's attempt to renew it went.
type renewal struct {
	record
	tried   bool
	failure error
}

// renew returns the login that follows a stale one:
// what another process saved, or else a new token if none was tried yet.
func (l *Login) renew(ctx context.Context, stale renewal) renewal {
	key := fmt.Sprint(stale.tried, stale.AccessToken)
	select {
	case shared := <-l.renewals.DoChan(key, func() (any, error) { return l.renewLocked(stale), nil }):
		return shared.Val.(renewal)
	case <-ctx.Done():
		stale.failure = context.Cause(ctx)
		return stale
	}
}

// renewLocked lets one process at a time spend the refresh token. A server that sees one twice may end the login.
func (l *Login) renewLocked(state renewal) renewal {
	err := l.store.locked(func() error {
		saved, err := l.store.load()
		if err != nil {
			return err
		}
		if saved.AccessToken != state.AccessToken {
			state.record, state.failure = saved, nil
			return nil
		}
		if state.tried || !saved.renewable() {
			return nil
		}
		l.renewing.Lock()
		defer l.renewing.Unlock()
		state.tried = true
		// A full or read-only disk must show now, while the saved refresh token is still good.
		if err := l.store.save(saved); err != nil {
			return err
		}
		if err := saved.fetchToken(); endsLogin(err) {
			saved.AccessToken, saved.RefreshToken = "", ""
		} else if err != nil {
			return err
		}
		state.record = saved
		return l.store.save(saved)
	})
	if err != nil {
		state.failure = err
	}
	return state
}
