package ledger_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/journal/journaltest"
	"proceed-mcp/state/ledger"
)

func prune(ctx context.Context, folder journal.Folder, cutoff, now approval.Instant) (ledger.Pruned, error) {
	l, _, err := ledger.Open(folder)
	if err != nil {
		return ledger.Pruned{}, err
	}
	defer l.Close()
	return l.Prune(ctx, cutoff, now, func(_, _ int64) {})
}

var deploy, push, unused = reserve("deploy", dawn).ID, reserve("push", dawn).ID, reserve("unused", dawn).ID

func TestPruneRemovesWholeRequestsAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	s := everyKind()
	for name, test := range map[string]struct {
		cutoff, now approval.Instant
		gone        []approval.ID
		want        ledger.Pruned
	}{
		"finished at the cutoff":        {dawn + 10, dawn.Add(day), nil, ledger.Pruned{Kept: 3}},
		"finished before it":            {dawn + 11, dawn.Add(day), []approval.ID{deploy}, ledger.Pruned{Removed: 1, Kept: 2}},
		"a spent approval, still valid": {dawn + 99, dawn.Add(time.Second), []approval.ID{deploy}, ledger.Pruned{Removed: 1, Kept: 2}},
		"all but the pending one":       {dawn.Add(7 * day), dawn.Add(7 * day), []approval.ID{deploy, push, unused}, ledger.Pruned{Removed: 2, Kept: 1, Lapsed: 1}},
	} {
		disk := s.written(t)
		got, err := prune(t.Context(), disk, test.cutoff, test.now)
		check(t, err)
		if got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
		wantOneOf(t, name, disk.Crash(journaltest.Lost), s.without(test.gone...))
		file := disk.Content(journal.Name)
		for _, id := range test.gone {
			if bytes.Contains(file, id[:]) {
				t.Errorf("%s: a record of %s is left", name, id)
			}
		}
		file[len(file)-30] ^= 1
		wantRefusal(t, name+", then rot in the last batch", file)
	}
}

func TestPruneKeepsTheOrderOfALongHistory(t *testing.T) {
	t.Parallel()
	s := longStory(600)
	disk := s.written(t)
	_, err := prune(t.Context(), disk, dawn+40, dawn+99)
	check(t, err)
	wantOneOf(t, "long", disk, s.without(s.finished[10:]...))
}

func TestPruneIsAtomicUnderAFaultAtEveryCall(t *testing.T) {
	t.Parallel()
	s := everyKind()
	pruned := s.without(deploy, push, unused)
	for _, failure := range journaltest.Faults() {
		s.written(t).Sweep(failure, func(disk *journaltest.Disk, call int) {
			allowed := []contents{pruned}
			if _, err := prune(t.Context(), disk, dawn.Add(8*day), dawn.Add(8*day)); err != nil {
				wantStorageFailure(t, describe(call, failure, 0), err)
				allowed = append(allowed, s.last())
			}
			for _, fate := range journaltest.Fates() {
				when, restarted := describe(call, failure, fate), disk.Crash(fate)
				shown := wantOneOf(t, when, restarted, allowed...)
				wantOneOf(t, when+", and the power fails after recovery", restarted.Crash(journaltest.Lost), shown)
				if names := restarted.Names(); !slices.Equal(names, []string{journal.Name}) {
					t.Fatalf("%s: the folder holds %q", when, names)
				}
			}
		})
	}
}

func TestInterruptedPruneChangesNothing(t *testing.T) {
	t.Parallel()
	disk := everyKind().written(t)
	before := disk.Content(journal.Name)
	l, _, err := ledger.Open(disk)
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = l.Prune(ctx, dawn.Add(day), dawn.Add(day), func(offset, size int64) {
		if offset > size/2 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) || !bytes.Equal(before, disk.Content(journal.Name)) || len(disk.Names()) != 1 {
		t.Errorf("got %v, and the files %q", err, disk.Names())
	}
}
