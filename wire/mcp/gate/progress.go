package gate

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// progressStep is tiny, since progress must rise with each report, and the server's own comes after
// a day of the gate's.
const progressStep = 1.0 / (1 << 20)

// reportWaiting keeps a client from timing out a held call, if it asked for progress.
func (r *relay) reportWaiting(c *call, token jsontext.Value, note string) {
	if progress, ok := r.calls.nextProgress(c, jsonrpc.Key(token)); ok {
		r.writeToClient(jsonrpc.NewRequest(nil, jsonrpc.Progress, jsonrpc.Object(
			jsonrpc.Field{Name: "progressToken", Value: token},
			jsonrpc.Field{Name: "progress", Value: number(progress)},
			jsonrpc.Field{Name: "message", Value: jsonrpc.Quote(note)},
		)).Raw)
	}
}

// keepRising returns a server's progress report, changed only if it does not rise above the gate's own.
func (r *relay) keepRising(report *jsonrpc.Message) []byte {
	reported, err := strconv.ParseFloat(string(jsonrpc.Member(report.Params, "progress")), 64)
	lifted := r.calls.liftProgress(jsonrpc.Key(jsonrpc.Member(report.Params, "progressToken")), reported)
	if err != nil || lifted == reported {
		return report.Raw
	}
	return jsonrpc.Replace(report.Raw, "params", jsonrpc.Replace(report.Params, "progress", number(lifted)))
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
