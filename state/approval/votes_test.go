package approval_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"proceed-mcp/state/approval"
)

func team(names ...string) approval.Team {
	var t approval.Team
	for _, name := range names {
		t = t.Apply(approval.Change{Join: &approval.Joining{Person: name, Account: approval.Account{Channel: "chat", ID: name}}})
	}
	return t
}

func TestWhoIsAsked(t *testing.T) {
	type quorum = approval.Quorum
	names := strings.Fields
	for name, test := range map[string]struct {
		paired       string
		rule, caller quorum
		owners       string
		want         string
	}{
		"nobody is paired":        {"", quorum{}, quorum{}, "", "{[] 0}"},
		"one person":              {"me", quorum{}, quorum{}, "", "{[] 0}"},
		"the first of several":    {"me ana", quorum{}, quorum{}, "", "{[me] 0}"},
		"the owner's":             {"me ana raj", quorum{}, quorum{}, "raj ana", "{[ana raj] 0}"},
		"the caller narrows":      {"me ana raj", quorum{}, quorum{People: names("raj")}, "raj ana", "{[raj] 0}"},
		"the caller widens":       {"me ana raj", quorum{}, quorum{People: names("me")}, "raj ana", "can only narrow"},
		"the rule's":              {"me ana raj", quorum{People: names("me")}, quorum{}, "raj", "{[me] 0}"},
		"a rule's, narrowed":      {"me ana raj", quorum{People: names("me ana")}, quorum{People: names("ana raj")}, "", "{[ana] 0}"},
		"a rule's, narrowed away": {"me ana raj", quorum{People: names("me")}, quorum{People: names("raj")}, "", "a rule lets only me"},
		"everybody for several":   {"me ana raj", quorum{}, quorum{Approvals: 2}, "", "{[me ana raj] 2}"},
		"the higher number":       {"me ana raj", quorum{Approvals: 3}, quorum{Approvals: 2}, "", "{[me ana raj] 3}"},
		"a name twice":            {"me ana", quorum{}, quorum{People: names("ana ana"), Approvals: 2}, "", "only 1 of them"},
		"too few":                 {"me", quorum{Approvals: 2}, quorum{}, "", "only 1 of them"},
		"a rule names a stranger": {"me", quorum{People: names("zed")}, quorum{}, "", "nobody of that name"},
		"a caller names one":      {"me", quorum{}, quorum{People: names("me zed")}, "", "nobody called zed"},
	} {
		got, err := team(names(test.paired)...).People.Quorum(test.rule, test.caller, names(test.owners))
		if err == nil && fmt.Sprintf("{%v %d}", got.People, got.Approvals) != test.want || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, %v; want %s", name, got, err, test.want)
		}
	}
}

func TestNoApprovalWithFewerPeopleThanItNeeds(t *testing.T) {
	everybody := strings.Fields("me ana raj zed")
	outcomes := map[approval.Resolution]int{}
	for seed := range uint64(5000) {
		random := rand.New(rand.NewPCG(seed, 0))
		current, needed := team(everybody...), 2+random.IntN(2)
		r := asked(withGrant, func(d *draft) { d.Quorum = approval.Quorum{People: everybody[:3], Approvals: needed} })
		approved := map[string]bool{}
		for r.Pending() {
			person := everybody[random.IntN(len(everybody))]
			counts := person != "zed" && len(current.People.Accounts(person)) > 0
			answer := approval.Answer{Person: person, Channel: fmt.Sprint("chat ", random.IntN(2))}
			switch move := random.IntN(20); {
			case move == 0 && len(current.People) > 1:
				current = current.Apply(approval.Change{Leave: person})
				delete(approved, person)
			case move == 1:
				answer.Verb = approval.Reject
			case move < 6:
				answer.Verb = []approval.Verb{approval.Allow, approval.Always}[move%2]
				r.UseGrants([]approval.ID{{1}}, created)
				r.Permit(created)
			default:
				if answer.Verb = approval.Approve; counts {
					approved[person] = true
				}
			}
			r.Decide(answer, current.People, created)
			if (r.Resolution() == approval.Approved) != (len(approved) >= needed) || (r.Resolution() == approval.Rejected) != (answer.Verb == approval.Reject && counts) {
				t.Fatalf("seed %d: %s after %+v, with %v of %d needed", seed, r.Resolution(), answer, approved, needed)
			}
		}
		outcomes[r.Resolution()]++
	}
	if len(outcomes) != 3 {
		t.Errorf("the moves reached only %v", outcomes)
	}
}

func TestAnEarlierCheckCountsOnlyThePeopleWhoAreAsked(t *testing.T) {
	people := team("me", "ana").People
	earlier := asked()
	decide(earlier, approval.Answer{Verb: approval.Approve}, created)
	for _, quorum := range []approval.Quorum{{People: []string{"me"}}, {People: []string{"ana"}}, {People: people.Names(), Approvals: 2}} {
		later := asked(func(d *draft) { d.Quorum = quorum })
		if want := slices.Equal(quorum.People, []string{"me"}); later.Follow(earlier, people, created) != want {
			t.Errorf("%v: want %t", quorum, want)
		}
	}
}
