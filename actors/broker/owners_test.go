package broker_test

import (
	"testing"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

func TestARemovedOwnerLosesEverythingAndAReAddedOneInheritsNothing(t *testing.T) {
	t.Parallel()
	for name, around := range map[string]func(s *fixture, change func()){
		"running": func(s *fixture, change func()) { change(); s.check(s.control.OwnersChanged(s.ctx)) },
		"stopped": func(s *fixture, change func()) { s.stop(); change(); s.start() },
	} {
		for _, atOnce := range []bool{false, true} {
			t.Run(name+map[bool]string{true: " and re-added at once"}[atOnce], func(t *testing.T) {
				s := running(t)
				s.allowStatus()
				asked, bystander := s.ask("Deploy v2"), s.askAs(s.addOwner("server"), question("Deploy v3"))
				card, id := asked.card(), asked.look().ID
				bystander.card()
				removed := s.laptop
				around(s, func() {
					if s.check(s.home.RemoveOwner("laptop")); atOnce {
						s.laptop = s.addOwner("laptop")
					}
				})
				s.contains(s.closed(card), "Cancelled")
				s.eventually("the credential to be refused", func() bool {
					return fault.Is(errorOf(removed.Look(s.ctx, asked.wait.Ticket)), fault.AuthRequired)
				})
				asked.fails(fault.AuthRequired)
				equal(s, "grants", s.health().Grants, 0)
				bystander.stands(approval.Pending)

				if !atOnce {
					s.laptop = s.addOwner("laptop")
				}
				s.refused(errorOf(s.laptop.Get(s.ctx, id, asked.wait.Ticket.Capability)), fault.NotFound)
				s.refused(errorOf(s.laptop.Look(s.ctx, asked.wait.Ticket)), fault.NotFound)
				equal(s, "granted", s.statusIsGranted(), false)
			})
		}
	}
}
