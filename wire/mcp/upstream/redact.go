package upstream

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// Redact hides the credentials that a server's error may echo.
func Redact(text string, secrets []string) string {
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return text
}

func (e *endpoint) allSecrets() []string {
	if e.login == nil {
		return e.secrets
	}
	return slices.Concat(e.login.Secrets(), e.secrets)
}

// redactError redacts an error response, and leaves any other message as it is.
func (e *endpoint) redactError(message *jsonrpc.Message) {
	if message.Error == nil {
		return
	}
	if redacted := redactJSON(message.Error, e.allSecrets()); !bytes.Equal(redacted, message.Error) {
		message.Raw, message.Error = jsonrpc.Replace(message.Raw, "error", redacted), redacted
	}
}

// redactJSON redacts each string and number by its text, since encoders escape characters of keys, such as / + and =.
func redactJSON(value jsontext.Value, secrets []string) (redacted jsontext.Value) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsonrpc.Lenient)
	for {
		start := decoder.InputOffset()
		token, err := decoder.ReadToken()
		if err != nil { // its end, since it was parsed before
			return redacted
		}
		written, text := value[start:decoder.InputOffset()], token.String()
		if hidden := Redact(text, secrets); hidden != text {
			separator := len(written) - len(bytes.TrimLeft(written, ",: \t"))
			written = slices.Concat(written[:separator], jsonrpc.Quote(hidden))
		}
		redacted = append(redacted, written...)
	}
}
