package card

import "proceed-mcp/state/approval"

type writer struct {
	text  []byte
	units int
	spans []Span
}

func (w *writer) plain(text string) {
	w.text = append(w.text, text...)
	w.units += units(text)
}

func (w *writer) span(style Style, text, language string) {
	if isBlank(text) {
		return
	}
	offset := w.units
	w.plain(text)
	w.spans = append(w.spans, Span{Style: style, Offset: offset, Length: w.units - offset, Language: language})
}

func (w *writer) code(text string) { w.span(Code, text, "") }

func (w *writer) title(text string) {
	w.span(Bold, text, "")
	w.plain("\n")
}

func (w *writer) block(text, language string) {
	w.span(Pre, text, language)
	w.endLine()
}

func (w *writer) endLine() {
	if len(w.text) > 0 && w.text[len(w.text)-1] != '\n' {
		w.plain("\n")
	}
}

// add appends what another writer has.
func (w *writer) add(other *writer) {
	for _, span := range other.spans {
		span.Offset += w.units
		w.spans = append(w.spans, span)
	}
	w.plain(string(other.text))
}

// about ends the message with the id that Subject reads.
func (w *writer) about(id approval.ID) Message {
	w.code(id.String())
	return w.message()
}

func (w *writer) message() Message { return Message{Text: string(w.text), Spans: w.spans} }
