package channel

import "time"

const (
	// chatInterval is just over the one message a second that Telegram and Slack allow in a chat.
	chatInterval    = 1020 * time.Millisecond
	slowestInterval = 5 * time.Second
	// Refusals with fewer sends than this between them show a limit. A lone one is only waited out.
	closeRefusals = 10
	// After this many paced sends, half the interval is tried. Each trial that fails makes the next rarer.
	firstTrial, rarestTrial = 20, 320
	// A trial has passed after this many sends, which is more than a burst can account for.
	trialLength = 8
	// A pace outlasts the last send by paceMemory, and the memory of a lone refusal by refusalMemory.
	paceMemory, refusalMemory = time.Minute, 10 * time.Second
)

// pace is the time between sends to one chat. There is none until the service has shown a limit.
//
// Services allow a short burst. The pace leaves that unspent, so that an urgent send can go one interval early.
type pace struct {
	interval time.Duration
	// due is when the next ordinary send may go.
	due time.Time
	// noBurst means that a send was refused for going early.
	noBurst bool

	// accepted counts the sends since the last wait, which began at refusedAt.
	accepted              int
	acceptedAt, refusedAt time.Time

	// beforeTrial is the interval to go back to, or zero outside a trial.
	beforeTrial               time.Duration
	untilTrial, betweenTrials int
	urgentAt                  time.Time
}

// refusals describes the 429s that one wait answers.
type refusals struct {
	count int
	// first is when the first came, and early says that its send went ahead of the pace.
	first time.Time
	early bool
}

// delay is how long a send has yet to wait.
func (p *pace) delay(now time.Time, urgent bool) time.Duration {
	if idle := now.Sub(p.due).Abs(); idle > paceMemory || p.interval == 0 && idle > refusalMemory {
		*p = pace{}
	}
	switch {
	case p.interval == 0:
		return 0
	case urgent && !p.noBurst:
		return p.due.Sub(now) - p.interval
	default:
		return p.due.Sub(now)
	}
}

// spend counts a send, and reports whether it goes early.
func (p *pace) spend(now time.Time, urgent bool) (early bool) {
	early = p.interval > 0 && now.Before(p.due)
	if !early {
		p.due = now
	}
	if urgent {
		p.urgentAt = now
	}
	// While a person answers, a trial hurries only the urgent sends. Cards that come close together are
	// tapped close together, and their edits would queue up behind the trial's refusal.
	const answering = 5 * time.Second
	if p.beforeTrial > 0 && !urgent && now.Sub(p.urgentAt) < answering {
		p.due = p.due.Add(p.beforeTrial)
		return early
	}
	p.due = p.due.Add(p.interval)
	const negligible = 50 * time.Millisecond
	p.untilTrial--
	if p.interval > 0 && p.untilTrial < 0 {
		p.beforeTrial, p.interval, p.untilTrial = p.interval, p.interval/2, trialLength
		if p.interval < negligible {
			*p = pace{due: now}
		}
	}
	return early
}

func (p *pace) accept(now time.Time) {
	p.accepted++
	p.acceptedAt = now
}

// resume learns from a wait that has ended. burst counts the sends that were accepted without a pause before it.
func (p *pace) resume(now time.Time, refused refusals, burst int) {
	few := func(sends int) bool { return sends > 0 && sends < closeRefusals }
	switch {
	case p.beforeTrial > 0:
		p.betweenTrials = min(4*p.betweenTrials, rarestTrial)
		p.set(p.beforeTrial)
	case refused.early && p.interval >= chatInterval && !p.noBurst:
		p.noBurst = true
	case p.interval == 0 && refused.count > 1 && few(burst):
		p.set(chatInterval)
	case !p.refusedAt.IsZero() && few(p.accepted):
		// The allowance was spent at both refusals, so what got through between them tells the service's rate.
		measured := refused.first.Sub(p.refusedAt) / time.Duration(p.accepted)
		p.set(min(measured, max(chatInterval, p.interval*5/4), slowestInterval))
	}
	p.refusedAt, p.accepted = refused.first, 0
	// The burst is spent too, and takes one more interval to save up.
	p.due = p.acceptedAt.Add(2 * p.interval)
	if p.due.Before(now) {
		p.due = now
	}
}

func (p *pace) set(interval time.Duration) {
	p.interval, p.beforeTrial, p.betweenTrials = interval, 0, max(p.betweenTrials, firstTrial)
	p.untilTrial = p.betweenTrials
}
