package broker

import (
	"maps"
	"slices"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/link"
)

// followWindow is how long an approval waits for its call to reach the next check.
const followWindow = 30 * time.Second

// toolCheck says which call a question is about, and at which check. It is never stored, so a restart asks again.
type toolCheck struct {
	check                   policy.Check
	fingerprints            []string
	agent, session, project string
	processes               []int
}

func checkOf(ask *link.Call) toolCheck {
	if ask == nil || ask.ToolCall == nil {
		return toolCheck{}
	}
	call := ask.ToolCall
	return toolCheck{call.Check, call.Fingerprints, call.Agent, call.Session, call.Project, call.Processes}
}

// leadsTo reports whether one call could meet this check and then the other.
func (c toolCheck) leadsTo(later toolCheck) bool {
	if later.check != policy.Gate {
		return c.check < later.check && c.agent == later.agent && c.session == later.session
	}
	// A hook knows a server only by its label. Another agent's gate may have that label for another server.
	if len(c.processes) > 0 && len(later.processes) > 0 {
		return slices.Contains(later.processes, c.processes[0])
	}
	// Without that proof, a gate that has no project may be serving any.
	return c.project == later.project
}

// earlierApprovals lets one tool call that meets several checks in one project ask once.
type earlierApprovals map[callKey]*earlierApproval

type callKey struct {
	owner                approval.Owner
	project, fingerprint string
}

type earlierApproval struct {
	toolCheck
	request *approval.Request
	at      approval.Instant
}

// keys also offers the approval to a gate that has no project,
// since some agents start their servers in the home folder.
func (e *earlierApproval) keys(owner approval.Owner) (keys []callKey) {
	for _, fingerprint := range e.fingerprints {
		keys = append(keys, callKey{owner, e.project, fingerprint}, callKey{owner, "", fingerprint})
	}
	return keys
}

func (e *earlierApproval) lapsed(now approval.Instant) bool {
	return now.Sub(e.at).Abs() >= followWindow
}

func (e earlierApprovals) add(request *approval.Request, check toolCheck, now approval.Instant) {
	if request.Resolution() != approval.Approved || request.Outcome.By == approval.ByRule || check.check == 0 ||
		check.check == policy.Gate {
		return
	}
	// Only the outcome is kept: the text no longer counts against any limit.
	entry := &earlierApproval{check, &approval.Request{ID: request.ID, Status: request.Status}, now}
	for _, key := range entry.keys(request.Owner) {
		e[key] = entry
	}
}

// take returns the approval that this call got at an earlier check, if any. Whatever it finds is spent, even
// at the same check: that is the call being made again, and one approval runs one call.
func (e earlierApprovals) take(
	owner approval.Owner, call *link.Call, coverable bool, now approval.Instant,
) (found *approval.Request) {
	current := checkOf(call)
	for _, fingerprint := range current.fingerprints {
		entry := e[callKey{owner, current.project, fingerprint}]
		if entry == nil {
			continue
		}
		for _, key := range entry.keys(owner) {
			delete(e, key)
		}
		// A later hook may show more than the grant's card did, such as a network host. A gate shows the same call.
		grantSuits := coverable && current.check == policy.Gate
		if entry.leadsTo(current) && !entry.lapsed(now) &&
			(entry.request.Outcome.By != approval.ByGrant || grantSuits) {
			found = entry.request
		}
	}
	return found
}

// drop forgets an approval that its caller did not receive, since that call reaches no later check.
func (e earlierApprovals) drop(id approval.ID) {
	maps.DeleteFunc(e, func(_ callKey, entry *earlierApproval) bool { return entry.request.ID == id })
}

func (e earlierApprovals) dropLapsed(now approval.Instant) {
	maps.DeleteFunc(e, func(_ callKey, entry *earlierApproval) bool { return entry.lapsed(now) })
}
