package settings

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlDocument cuts a file into pieces at the places that the parser reports. Edits change pieces, so all else stays.
// It checks for repeated keys itself, since the library's decoder takes quadratic time over that.
type tomlDocument struct {
	top      *tomlNode
	sections []*tomlSection
	// tail is the text after the last statement's line.
	tail, newline string
}

// tomlSection is a header with the pairs under it, the pairs before the first header, or an inline table.
type tomlSection struct {
	// before is the lines above the header, and header is its whole line.
	before, header string
	pairs          []*tomlPair
	inline         bool
	// closing is what follows the last pair of an inline table, from the trailing comma to the brace.
	closing string
}

// tomlPair is a key and its value, with the text around them. A removed pair has only before, for its comments.
type tomlPair struct {
	// prefix is a dotted key up to its last part, and after is the rest of the line or the space before the comma.
	before, prefix, key, equals, value, after string
	// inner stands for value if that is an inline table.
	inner *tomlSection
}

func TOML(text []byte, newline string) (Document, error) {
	section := &tomlSection{}
	d := &tomlDocument{sections: []*tomlSection{section}, newline: newline}
	d.top = &tomlNode{document: d, section: section}
	var parser unstable.Parser
	current, read := d.top, 0
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		names, first, last := tomlKey(expression)
		start, end := int(first.Offset), int(last.Offset+last.Length)
		if expression.Kind == unstable.KeyValue {
			end = int(expression.Raw.Offset + expression.Raw.Length)
		} else {
			start = read + bytes.LastIndexByte(text[read:start], '\n') + 1
		}
		lineEnd := len(text)
		if at := bytes.IndexByte(text[end:], '\n'); at >= 0 {
			lineEnd = end + at + 1
		}
		var err error
		if before := string(text[read:start]); expression.Kind == unstable.KeyValue {
			err = current.readPair(text, expression, &tomlPair{before: before, after: string(text[end:lineEnd])})
		} else {
			section = &tomlSection{before: before, header: string(text[start:lineEnd])}
			d.sections = append(d.sections, section)
			current, err = d.top.readHeader(names, section, expression.Kind == unstable.ArrayTable)
		}
		if err != nil {
			return nil, errorAt(text, start, err.Error())
		}
		read = lineEnd
	}
	if bad, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		return nil, errorAt(text, int(parser.Range(bad.Highlight).Offset), bad.Message)
	}
	d.tail = string(text[read:])
	return d, parser.Error()
}

func tomlKey(expression *unstable.Node) (names []string, first, last unstable.Range) {
	for parts := expression.Key(); parts.Next(); {
		last = parts.Node().Raw
		if names == nil {
			first = last
		}
		names = append(names, string(parts.Node().Data))
	}
	return names, first, last
}

func errTwice(name string) error { return fmt.Errorf("%q is defined twice", name) }

func (n *tomlNode) readHeader(names []string, section *tomlSection, array bool) (*tomlNode, error) {
	for at, name := range names {
		child, last := n.child(name), at == len(names)-1
		switch {
		case child == nil:
			child = n.adopt(name, &tomlNode{})
		case child.pair != nil, last && !array && child.section != nil:
			return nil, errTwice(name)
		case last && array:
			child = n.adopt(name, &tomlNode{earlier: child})
		}
		n = child
	}
	n.section = section
	return n, nil
}

func (n *tomlNode) readPair(text []byte, expression *unstable.Node, pair *tomlPair) error {
	names, first, last := tomlKey(expression)
	section, name := n.section, names[len(names)-1]
	for _, part := range names[:len(names)-1] {
		if n.child(part) == nil {
			n.adopt(part, &tomlNode{section: section, prefix: n.prefix + tomlName(part) + "."})
		}
		n = n.child(part)
		if n.pair != nil {
			return errTwice(part)
		}
	}
	if n.child(name) != nil {
		return errTwice(name)
	}
	keyEnd, end := last.Offset+last.Length, expression.Raw.Offset+expression.Raw.Length
	value := bytes.TrimLeft(text[keyEnd:end], " \t=")
	valueStart := end - uint32(len(value))
	pair.prefix, pair.key = string(text[first.Offset:last.Offset]), string(text[last.Offset:keyEnd])
	pair.equals = string(text[keyEnd:valueStart])
	section.pairs = append(section.pairs, pair)
	child := n.adopt(name, &tomlNode{pair: pair})
	if expression.Value().Kind != unstable.InlineTable {
		pair.value = string(value)
		return nil
	}
	pair.inner = &tomlSection{inline: true}
	child.section = pair.inner
	read := valueStart + 1
	for members := expression.Value().Children(); members.Next(); {
		member := members.Node()
		gap := string(text[read:member.Raw.Offset])
		if count := len(pair.inner.pairs); count > 0 {
			pair.inner.pairs[count-1].after, gap = cutAtComma(gap)
		}
		if err := child.readPair(text, member, &tomlPair{before: gap}); err != nil {
			return err
		}
		read = member.Raw.Offset + member.Raw.Length
	}
	pair.inner.closing = string(text[read:end])
	return nil
}

// cutAtComma splits the text between two pairs of an inline table. Without a comma, all of it is before.
func cutAtComma(gap string) (before, after string) {
	comment := false
	for at, r := range gap {
		comment = r == '#' || comment && r != '\n'
		if r == ',' && !comment {
			return gap[:at], gap[at+1:]
		}
	}
	return gap, ""
}

func (d *tomlDocument) Root() Table { return d.top }

func (d *tomlDocument) pack() ([]byte, error) {
	var text bytes.Buffer
	// The file's last line may have had no line break.
	statement := func(parts ...string) {
		if line := strings.Join(parts, ""); line != "" {
			if text.Len() > 0 && !bytes.HasSuffix(text.Bytes(), []byte("\n")) {
				text.WriteString(d.newline)
			}
			text.WriteString(line)
		}
	}
	for _, section := range d.sections {
		statement(section.before, section.header)
		for _, pair := range section.pairs {
			statement(pair.text())
		}
	}
	statement(d.tail)
	return text.Bytes(), nil
}

func (p *tomlPair) text() string {
	return p.before + p.prefix + p.key + p.equals + p.raw() + p.after
}

func (p *tomlPair) raw() string {
	if p.inner == nil {
		return p.value
	}
	text, started := []byte("{"), false
	for _, pair := range p.inner.pairs {
		if pair.key != "" && started {
			text = append(text, ',')
		}
		text, started = append(text, pair.text()...), started || pair.key != ""
	}
	if before, after := cutAtComma(p.inner.closing); !started {
		return string(text) + before + after
	}
	return string(text) + p.inner.closing
}

func (d *tomlDocument) canonical() []byte { return fmt.Appendf(nil, "%#v", d.top.decode()) }

func (d *tomlDocument) Comments() []string {
	text, _ := d.pack()
	return tomlComments(text)
}

func tomlComments(text []byte) (comments []string) {
	var collect func(*unstable.Node)
	collect = func(node *unstable.Node) {
		if node.Kind == unstable.Comment {
			comments = append(comments, string(bytes.TrimSpace(node.Data)))
		}
		for children := node.Children(); children.Next(); {
			collect(children.Node())
		}
	}
	parser := unstable.Parser{KeepComments: true}
	for parser.Reset(text); parser.NextExpression(); {
		// A comment at the end of a statement's line is the statement's sibling.
		for node := parser.Expression(); node != nil; node = node.Next() {
			collect(node)
		}
	}
	return comments
}
