// Package page writes an HTML page that needs nothing else: no script, no link, and nothing to load.
//
// It does without html/template, which every start of a hook would pay for.
package page

import (
	"bytes"
	_ "embed"
	"fmt"
	"html"
)

//go:embed page.css
var style string

// markup is a constant of ours. No variable of the type string converts to it by itself.
type markup string

// Page is a page that is being written.
type Page struct{ text bytes.Buffer }

// New starts a page. Its policy would stop a script or a request even if one got in.
func New(title string) *Page {
	p := &Page{}
	p.Add(`<!doctype html><html lang="en"><meta charset="utf-8">` +
		`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">` +
		`<meta name="viewport" content="width=device-width, initial-scale=1">`)
	p.Add("<title>%s</title>\n", title)
	p.text.WriteString("<style>" + style + "</style>\n")
	p.Add("<h1>%s</h1>\n", title)
	return p
}

// Add appends markup, in which each %s stands for a value. A value is always text.
func (p *Page) Add(format markup, values ...any) {
	escaped := make([]any, len(values))
	for i, value := range values {
		escaped[i] = html.EscapeString(fmt.Sprint(value))
	}
	fmt.Fprintf(&p.text, string(format), escaped...)
}

// Bytes is the page so far.
func (p *Page) Bytes() []byte { return p.text.Bytes() }
