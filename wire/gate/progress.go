package gate

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/rpc"
)

// progressStep keeps a day of the gate's own reports below any real progress, which must rise above them.
const progressStep = 1.0 / (1 << 20)

// reportWaiting keeps a client from timing out a held call, if it asked for progress.
func (r *relay) reportWaiting(c *call, token jsontext.Value, note string) {
	if progress, ok := r.calls.nextProgress(c, rpc.Key(token)); ok {
		r.tell(rpc.NewRequest(nil, rpc.Progress, rpc.Object(
			rpc.Field{Name: "progressToken", Value: token},
			rpc.Field{Name: "progress", Value: number(progress)},
			rpc.Field{Name: "message", Value: rpc.Quote(note)},
		)).Raw)
	}
}

// keepRising returns a server's progress report, changed only if it does not rise above the gate's own.
func (r *relay) keepRising(report *rpc.Message) []byte {
	reported, err := strconv.ParseFloat(string(rpc.Member(report.Params, "progress")), 64)
	lifted := r.calls.liftProgress(rpc.Key(rpc.Member(report.Params, "progressToken")), reported)
	if err != nil || lifted == reported {
		return report.Raw
	}
	return rpc.Replace(report.Raw, "params", rpc.Replace(report.Params, "progress", number(lifted)))
}

func number(value float64) jsontext.Value { return strconv.AppendFloat(nil, value, 'f', -1, 64) }

func (t *calls) nextProgress(c *call, token string) (progress float64, wanted bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if token == "" || t.open[c.key] != c {
		return 0, false
	}
	c.progressKey = token
	t.progress[token] += progressStep
	return t.progress[token], true
}

func (t *calls) liftProgress(token string, reported float64) float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	last, reportedByGate := t.progress[token]
	if !reportedByGate || reported > last {
		return reported
	}
	t.progress[token] += progressStep
	return t.progress[token]
}
