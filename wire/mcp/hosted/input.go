package hosted

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/textfile"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// valueReader reads JSON values one after another, and finds the next after one that is broken.
type valueReader struct {
	source  *bufio.Reader
	decoder *jsontext.Decoder
	// unread is what a failed decoder had taken but not used. It comes before the rest of source.
	unread []byte
	// allowance is how much of limit the present value has left.
	limit, allowance int
	// broken means that the last value failed, and midLine that the rest of its line is still to skip.
	midLine, broken bool
	// nests means that the value that failed was an object or a list, and so may have further lines.
	nests bool
}

func newValueReader(input io.Reader, limit int) *valueReader {
	v := &valueReader{source: bufio.NewReader(textfile.NewReader(input)), limit: limit}
	v.restart()
	return v
}

func (v *valueReader) restart() {
	v.decoder = jsontext.NewDecoder(v, jsonrpc.Lenient)
}

// Read feeds the decoder.
func (v *valueReader) Read(p []byte) (n int, err error) {
	if v.allowance <= 0 {
		return 0, jsonrpc.ErrTooLarge()
	}
	p = p[:min(len(p), v.allowance, 64<<10)]
	if len(v.unread) > 0 {
		n = copy(p, v.unread)
		v.unread = v.unread[n:]
	} else {
		n, err = v.source.Read(p)
	}
	v.allowance -= n
	return n, err
}

// next returns a value that is valid until the next call. After a *fault.Error there may be more.
func (v *valueReader) next() (jsontext.Value, error) {
	if v.broken {
		v.skipRemains()
	}
	v.allowance = v.limit + len("\r\n") - len(v.decoder.UnreadBuffer())
	value, err := v.decoder.ReadValue()
	syntax, malformed := errors.AsType[*jsontext.SyntacticError](err)
	tooLarge := fault.Is(err, fault.LimitExceeded)
	if !malformed && !tooLarge {
		return value, err
	}
	buffered := v.decoder.UnreadBuffer()
	failedAt, problem := len(buffered), jsonrpc.ErrTooLarge()
	if !tooLarge {
		failedAt = min(failedAt, int(syntax.ByteOffset-v.decoder.InputOffset()))
		problem = fault.New(fault.InvalidArgument, "it is not JSON: %v", syntax.Err)
	}
	// A value that was cut short fails at the first byte of the next one.
	before := buffered[:failedAt]
	v.broken, v.midLine = true, len(jsonrpc.Trim(before)) == 0 || !bytes.HasSuffix(before, []byte("\n"))
	v.nests = jsontext.Value(buffered).Kind() == '{' || jsontext.Value(buffered).Kind() == '['
	v.unread = append(bytes.Clone(buffered[failedAt:]), v.unread...)
	v.restart()
	return nil, problem
}

// skipRemains drops the rest of a broken value, so that an object nested in it is never taken for a response.
func (v *valueReader) skipRemains() {
	v.broken = false
	for next := []byte{0}; v.midLine || v.nests; {
		if len(v.unread) == 0 {
			if _, err := io.ReadFull(v.source, next); err != nil {
				return
			}
			v.unread = next
		}
		first := v.unread[0]
		if !v.midLine && !strings.ContainsRune(" \t\r\n}]", rune(first)) {
			return
		}
		v.midLine, v.unread = first != '\n', v.unread[1:]
	}
}
