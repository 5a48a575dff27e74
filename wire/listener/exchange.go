package listener

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/fault"
)

const (
	// A peer that sends or takes no chunk for stallTimeout has stopped, and is dropped.
	stallTimeout = 10 * time.Second
	chunkBytes   = 256 << 10
	smallBody    = 32 << 10
)

// Bearer returns the token of an Authorization header, or "".
func Bearer(request *http.Request) string {
	scheme, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// RefuseToken answers alike for a token that is missing, wrong or ended.
func RefuseToken(w http.ResponseWriter) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	Refuse(w, http.StatusUnauthorized, fault.New(fault.AuthRequired,
		"this needs the header Authorization: Bearer and a valid token; "+
			"the person who approves can make one with proceed-mcp owner token"))
}

// Refuse answers with an error and closes the connection, so that no more of the request is read.
func Refuse(w http.ResponseWriter, status int, cause *fault.Error) {
	w.Header().Set("Connection", "close")
	WriteJSON(w, status, cause.Report())
}

// WriteJSON answers with one line of JSON.
func WriteJSON[Body any](w http.ResponseWriter, status int, body Body) {
	text, err := json.Marshal(body, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		http.Error(w, "the answer cannot be encoded", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(append(text, '\n')) // a caller that has gone can ask again
}

// ReadBody reads the body of a trusted request and hands it to use. It answers and returns false if it cannot.
// Callers that share a turn read and use large bodies one at a time, since no other limit counts them until then.
func ReadBody(w http.ResponseWriter, request *http.Request, limit int64, turn *sync.Mutex, use func(body []byte)) bool {
	control := http.NewResponseController(w)
	var body bytes.Buffer
	read := func(size int64) error {
		_ = control.SetReadDeadline(time.Now().Add(stallTimeout)) // the read reports a closed socket
		_, err := io.CopyN(&body, request.Body, size)
		return err
	}
	var err error
	if request.ContentLength <= limit {
		err = read(smallBody)
		if err == nil {
			turn.Lock()
			defer turn.Unlock()
		}
		for err == nil && int64(body.Len()) <= limit {
			err = read(chunkBytes)
		}
	}
	switch {
	case err == nil || int64(body.Len()) > limit:
		Refuse(w, http.StatusRequestEntityTooLarge,
			fault.New(fault.LimitExceeded, "the body is over %d KiB; send less", limit>>10))
		return false
	case !errors.Is(err, io.EOF):
		Refuse(w, http.StatusBadRequest,
			fault.New(fault.InvalidArgument, "the body did not arrive whole and in time; send it again"))
		return false
	}
	_ = control.SetReadDeadline(time.Time{})
	use(body.Bytes())
	return true
}

// patientWriter gives each write its own time, however long the request has waited.
type patientWriter struct {
	http.ResponseWriter
	control *http.ResponseController
}

func (w *patientWriter) extend() {
	_ = w.control.SetWriteDeadline(time.Now().Add(stallTimeout)) // the write reports a closed socket
}

func (w *patientWriter) WriteHeader(status int) {
	w.extend()
	w.ResponseWriter.WriteHeader(status)
}

func (w *patientWriter) Write(data []byte) (written int, err error) {
	for chunk := range slices.Chunk(data, chunkBytes) {
		w.extend()
		n, err := w.ResponseWriter.Write(chunk)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// Unwrap lets an http.ResponseController flush.
func (w *patientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
