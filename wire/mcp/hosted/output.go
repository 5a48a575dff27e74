package hosted

import (
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// The Responses API refuses a request with a longer text or image URL.
const (
	maxTextCharacters  = 10_485_760
	maxImageCharacters = 20_971_520
)

// toolOutput turns an MCP result into a function's output, which is never empty. It is a string,
// unless the result has images, which a model can see only as parts of a list.
func toolOutput(result jsontext.Value) jsontext.Value {
	var texts []string
	var images [][]byte
	// A result may be large, so each object is read once. What is missing or doubled in it is the server's business.
	m, _ := pick(result, "content", "structuredContent", "resultType", "isError")
	_ = jsonrpc.Each(m["content"], func(_ string, block jsontext.Value) {
		fields, _ := pick(block, "type", "text", "mimeType", "data")
		switch kind := fields.text("type"); {
		case kind == "text":
			texts = append(texts, fields.text("text"))
		case kind == "image" && len(block) > maxImageCharacters:
			texts = append(texts, "[An image is left out, because it is larger than the provider takes.]")
		case kind == "image" &&
			slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, fields.text("mimeType")):
			images = append(images,
				part("input_image", "image_url", "data:"+fields.text("mimeType")+";base64,"+fields.text("data")))
		default:
			texts = append(texts, string(block))
		}
	})
	text := strings.Join(texts, "\n")
	if structured := m["structuredContent"]; text == "" && images == nil && structured.Kind() != 'n' {
		text = string(structured)
	}
	switch {
	case m.text("resultType") == "input_required":
		text = "The tool did not finish: it wants more input, which a hosted agent cannot give."
	case m["isError"].Kind() == 't':
		text = strings.TrimSpace("The tool reported an error. " + text)
	case text == "" && images == nil:
		text = "The tool ran and returned nothing."
	}
	text = withinLimit(text)
	if images == nil {
		return jsonrpc.Quote(text)
	}
	if text != "" {
		images = slices.Insert(images, 0, part("input_text", "text", text))
	}
	return jsonrpc.Array(images)
}

// withinLimit cuts a text that is too long, and says so in it.
// It counts UTF-16 units, the strictest reading of the limit.
func withinLimit(text string) string {
	const notice = "\n[The tool ran, but the rest of its output is left out, " +
		"because it is longer than the provider takes.]"
	units, end := 0, 0
	for i, r := range text {
		if units <= maxTextCharacters-len(notice) {
			end = i
		}
		units += utf16.RuneLen(r)
		if units > maxTextCharacters {
			return text[:end] + notice
		}
	}
	return text
}

func part(kind, field, value string) []byte {
	return jsonrpc.Object(
		jsonrpc.Field{Name: "type", Value: jsonrpc.Quote(kind)},
		jsonrpc.Field{Name: field, Value: jsonrpc.Quote(value)},
	)
}
