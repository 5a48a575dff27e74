package mask

import "strings"

// findInColumns returns the cells below a heading such as Password, in a Markdown table or in CSV.
func findInColumns(text string) (found []Range) {
	var headings []naming
	for line := range linesIn(text) {
		cells := cellsOf(text, line)
		if len(cells) != len(headings) {
			headings = headings[:0]
			for _, cell := range cells {
				headings = append(headings, namingOfLabel(cell.in(text)))
			}
			continue
		}
		for i, cell := range cells {
			n := headings[i]
			if n > hintName && n < passwordName { // A column of tokens may list coins, and one of secrets their names.
				n = hintName
			}
			if value := cell.in(text); n > ordinary && value != "" &&
				!classesIn(value).has(blank|operator) && !isCode(value) {
				found = append(found, literalIn(text, cell, n)...)
			}
		}
	}
	return found
}

// cellsOf splits a row that starts with a bar, or that has commas and no space after them. A diff's sign may lead.
func cellsOf(text string, line Range) (cells []Range) {
	if oneOf(byteAt(text, line.Start), "+-") {
		line.Start++
	}
	line = trim(text, line)
	row, mark := line.in(text), "|"
	if !strings.HasPrefix(row, mark) {
		mark = ","
		if !strings.Contains(row, mark) || strings.Contains(row, ", ") || strings.ContainsAny(row, "({[:=") {
			return nil
		}
	}
	at := line.Start
	for cell := range strings.SplitSeq(row, mark) {
		start := at + len(cell) - len(strings.TrimLeft(cell, " `*\""))
		cells = append(cells, Range{start, start + len(strings.Trim(cell, " `*\""))})
		at += len(cell) + len(mark)
	}
	return cells
}
