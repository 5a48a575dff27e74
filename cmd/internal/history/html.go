package history

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/page"
)

// The widths keep a page small, whatever its requests hold.
const (
	lineWidth = 200
	textWidth = 2000
)

// htmlPrinter sums the entries up, and writes one page at the end.
type htmlPrinter struct {
	*page.Page
	now approval.Instant
	// mutex guards the summary.
	mutex sync.Mutex
	summary
}

func newHTMLPrinter(now approval.Instant) *htmlPrinter {
	return &htmlPrinter{
		Page: page.New("proceed-mcp history"), now: now,
		summary: summary{days: map[string]*outcomes{}, acts: map[actKey]*frequentAct{}, rejected: map[string]bool{}},
	}
}

func (*htmlPrinter) begin(*bufio.Writer) io.Writer { return io.Discard }

func (h *htmlPrinter) entry(_ *bytes.Buffer, e *Entry) error {
	if len(e.Details) > textWidth { // A copy lets the rest be freed.
		e.Details = strings.Clone(policy.Clip(e.Details, textWidth))
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.add(e)
	return nil
}

func (h *htmlPrinter) end(output *bufio.Writer, changes Changes) error {
	var asked outcomes
	for _, day := range h.days {
		asked.add(*day)
	}
	h.Add("<p>%s", card.Count(h.requests, "request"))
	for _, part := range []struct {
		count       int
		tone, words string
	}{
		{h.requests - asked.total(), "", "settled unasked, by a grant or a rule"}, {asked.approved, "good", "approved"},
		{asked.rejected, "bad", "rejected"}, {asked.other, "faint", "with another outcome or none"},
	} {
		if part.count > 0 {
			h.Add(` · <span class="%s">%s %s</span>`, part.tone, part.count, part.words)
		}
	}
	h.Add("</p>\n")
	h.writeDays()
	h.writeWaits()
	h.writeActs()
	h.writeRequests()
	h.writeChanges(changes)
	_, err := output.Write(h.Bytes())
	return err
}

func localTime(at approval.Instant) string { return at.Time().Local().Format(listedTime) }

func oneLine(masked string) string { return card.MaskedLine(masked, lineWidth) }

// writeDays draws a bar for each of the latest days, and for each month before those.
func (h *htmlPrinter) writeDays() {
	const maxDays = 31
	if len(h.days) == 0 {
		return
	}
	var periods []string
	counts, most := map[string]*outcomes{}, 1
	days := slices.Sorted(maps.Keys(h.days))
	slices.Reverse(days)
	for i, day := range days {
		period := day
		if i >= maxDays {
			period = "earlier in " + day[:len("2006-01")]
		}
		if counts[period] == nil {
			periods, counts[period] = append(periods, period), &outcomes{}
		}
		counts[period].add(*h.days[day])
		if period == day {
			most = max(most, counts[period].total())
		}
	}
	h.Add("<h2>Questions by day</h2><table>")
	for _, period := range periods {
		count := counts[period]
		h.Add(`<tr><th>%s<td>%s<td>`, period, count.total())
		if h.days[period] != nil {
			h.Add(`<div class="bar"><b class="good" style="width:%s%%"></b><b class="bad" style="width:%s%%"></b>`+
				`<b class="faint" style="width:%s%%"></b></div>`+"\n",
				percent(count.approved, most), percent(count.rejected, most), percent(count.other, most))
		}
	}
	h.Add("</table>\n")
}

func percent(part, whole int) float64 { return float64(1000*part/whole) / 10 }

func (h *htmlPrinter) writeWaits() {
	if len(h.waits) == 0 {
		return
	}
	slices.Sort(h.waits)
	within := func(tenths int) string { return waited(h.waits[(len(h.waits)*tenths+9)/10-1]) }
	h.Add("<h2>Time to answer</h2><p>Half within %s, and nine in ten within %s.</p><table>", within(5), within(9))
	rest, from := h.waits, "0 s"
	for _, limit := range []time.Duration{10 * time.Second, time.Minute, 10 * time.Minute, time.Hour, 0} {
		count, label := len(rest), "over "+from
		if limit > 0 {
			count, _ = slices.BinarySearch(rest, limit)
			label, from = from+" to "+waited(limit), waited(limit)
		}
		h.Add(`<tr><th>%s<td>%s<td><div class="bar"><b style="width:%s%%"></b></div>`+"\n", label, count,
			percent(count, len(h.waits)))
		rest = rest[count:]
	}
	h.Add("</table>\n")
}

func (h *htmlPrinter) writeActs() {
	acts := h.mostAsked()
	if len(acts) > 0 {
		h.Add("<h2>Asked most</h2>")
	}
	for _, act := range acts {
		h.Add(`<div class="row"><b>%s×</b> <code>%s</code> <span class="faint">%s</span>`, act.total(),
			oneLine(act.name), oneLine(strings.TrimPrefix(path.Base(act.project), ".")))
		switch {
		case h.metRejection(act):
			h.Add(`<p class="faint">No rule is suggested, since a call like it was rejected.</p>`)
		case act.hasValidRules() && act.approved > 0:
			h.Add(`<p>In rules.json, this would have spared %s:</p><pre>%s</pre>`, card.Count(act.total(), "question"),
				card.MaskedText(act.rules))
		case act.isDemanded:
			h.Add(`<p class="faint">A rule of yours demands the question.</p>`)
		case act.isRisky:
			h.Add(`<p class="faint">No rule is suggested, since it is risky.</p>`)
		}
		h.Add("</div>\n")
	}
}

func (h *htmlPrinter) writeRequests() {
	h.keepLatest()
	h.Add("<h2>Requests</h2>")
	if h.requests > len(h.latest) {
		h.Add(`<p>These are the latest %s of %s. To see others, narrow the page with <code>--since</code>, `+
			`<code>--until</code>, <code>--owner</code>, <code>--person</code>, <code>--resolution</code> or `+
			`<code>--grep</code>.</p>`, len(h.latest), h.requests)
	}
	for _, e := range h.latest {
		tone := map[approval.Resolution]string{approval.Approved: "good", approval.Rejected: "bad"}[e.Resolution]
		h.Add(`<details class="row"><summary><code>%s</code><br>`+
			`<span class="faint">%s · </span><span class="%s">%s</span></summary>`,
			oneLine(e.Action), localTime(e.CreatedAt), tone, oneLine(e.stateWords(h.now)))
		h.writeRequest(e)
		h.Add("</details>\n")
	}
}

func (h *htmlPrinter) writeRequest(e *Entry) {
	for _, field := range [][2]string{
		{"Owner", e.OwnerID}, {"Requester", e.Requester}, {"Agent", e.Agent},
		{"Project", e.Project}, {"Branch", e.Branch},
		{"Risky", e.Risk}, {"Facts", strings.Join(e.Facts, "; ")}, {"Rule", e.Rule}, {"Id", e.ID.String()},
	} {
		if field[1] != "" {
			h.Add(`<p><span class="faint">%s</span> %s</p>`, field[0], oneLine(field[1]))
		}
	}
	action := e.Action
	if oneLine(action) == card.MaskedText(action) {
		action = ""
	}
	for _, field := range [][2]string{
		{"Action", action}, {"Context", e.Context}, {"Details", e.Details}, {"Response", e.ResponseText},
	} {
		if field[1] != "" {
			h.Add(`<p class="faint">%s</p><pre>%s</pre>`, field[0], card.MaskedText(policy.Clip(field[1], textWidth)))
		}
	}
}

func (h *htmlPrinter) writeChanges(changes Changes) {
	var lines []string
	for _, change := range changes.Team {
		lines = append(lines, localTime(change.At)+" · "+change.Words())
	}
	for _, event := range changes.Events {
		lines = append(lines, localTime(event.At)+" · "+event.Words())
	}
	if len(lines) > 0 {
		h.Add("<h2>Changes to people, owners and rules</h2>")
	}
	slices.Sort(lines)
	for _, line := range slices.Backward(lines[max(0, len(lines)-maxListed):]) {
		h.Add(`<div class="row">%s</div>`+"\n", oneLine(line))
	}
}

// waited rounds up, so that "within" is true.
func waited(d time.Duration) string {
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{time.Hour, "h"}, {time.Minute, "min"}} {
		if d >= unit.size {
			return fmt.Sprint(int((d+unit.size-1)/unit.size), " ", unit.name)
		}
	}
	return fmt.Sprint(int((d+time.Second-1)/time.Second), " s")
}
