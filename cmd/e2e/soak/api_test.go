package soak_test

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/state/approval"
)

// runOverHTTP is an errand of a job that uses the API. Three runs of the job then race for the claim.
func (a *soakAgent) runOverHTTP(ctx context.Context, e *errand) error {
	path, body := "/v1/requests/"+e.action, fmt.Sprintf(`{"action":%q}`, e.action)
	if e.inChannel() {
		body = fmt.Sprintf(`{"action":%q,"requester":%q}`, e.action, a.team[leeInChannel].slack.Email())
	}
	e.overHTTP = true
	if e.want == approval.Cancelled {
		a.insistOverHTTP(ctx, http.MethodPut, path, body)
		select {
		case <-e.seen:
		case <-ctx.Done():
		}
		a.insistOverHTTP(ctx, http.MethodDelete, path, "")
	}
	got := rig.Response{Status: http.StatusAccepted}
	for got.Status == http.StatusAccepted {
		got, _ = a.insistOverHTTP(ctx, http.MethodPut, path+"?wait=1", body)
	}
	if e.told = got.View; got.Status != http.StatusOK {
		return fmt.Errorf("%d %s", got.Status, got.Text)
	}

	var runs sync.WaitGroup
	var claims atomic.Int32
	var unheard atomic.Bool
	for range 3 {
		runs.Go(func() {
			claim, repeated := a.insistOverHTTP(ctx, http.MethodPost, path+"/claim", "")
			if claim.Status == http.StatusOK {
				claims.Add(1)
			}
			unheard.CompareAndSwap(false, repeated)
		})
	}
	runs.Wait()
	got, _ = a.insistOverHTTP(ctx, http.MethodGet, path, "")
	approved := e.want == approval.Approved
	// A kill may fall between a claim's record and its answer. Then nobody acts, which is the safe side.
	rightCount := approved && claims.Load() == 1 || claims.Load() == 0 && (!approved || unheard.Load())
	if got.Claimed == nil || *got.Claimed != approved || !rightCount {
		return fmt.Errorf("%d runs claimed %s", claims.Load(), got.Text)
	}
	return nil
}

// insistOverHTTP repeats a request for as long as the broker is down, and reports whether it had to.
func (a *soakAgent) insistOverHTTP(ctx context.Context, method, path, body string) (_ rig.Response, repeated bool) {
	for {
		got, err := a.api.Do(ctx, method, path, body)
		if err == nil || ctx.Err() != nil {
			return got, repeated
		}
		repeated = true
		<-time.After(30 * time.Millisecond)
	}
}
