package chat

import (
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxAnswer is well above the bytes in a full batch of the longest messages.
const MaxAnswer = 32 << 20

// ReadAnswer reads a response's body, up to MaxAnswer, and closes it.
func ReadAnswer(response *http.Response) ([]byte, error) {
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, MaxAnswer))
	if err != nil {
		return nil, fmt.Errorf("reading the answer: %w", err)
	}
	return body, nil
}

// UnmarshalLeniently accepts invalid UTF-8 and duplicate keys,
// so that one malformed message cannot hold up the rest of its batch.
func UnmarshalLeniently[T any](data []byte, into *T) error {
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}
