package chat

import "strings"

// These write the Markdown that a person's formatted reply becomes, the same for every service.

// Quote marks each line as quoted.
func Quote(text string) string {
	return "> " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n> ")
}

// CodeBlock fences text. language may be empty.
func CodeBlock(text, language string) string {
	fence := backticks(text, 3)
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}

// CodeSpan sets text as code within a line.
func CodeSpan(text string) string {
	fence := backticks(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// backticks is a fence of at least that many, which nothing in text can close.
func backticks(text string, least int) string {
	run := 0
	for i := range len(text) {
		run++
		if text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// Table takes the first row as the heading, which Markdown cannot do without.
func Table(rows [][]string) string {
	escape := strings.NewReplacer("|", `\|`, "\n", "<br>")
	columns := 0
	for _, row := range rows {
		columns = max(columns, len(row))
	}
	var lines []string
	for i, row := range rows {
		var line strings.Builder
		for _, cell := range row {
			line.WriteString("| " + escape.Replace(cell) + " ")
		}
		if i > 0 {
			lines = append(lines, line.String()+"|")
			continue
		}
		// A reader drops the cells that have no heading above them.
		line.WriteString(strings.Repeat("|  ", columns-len(row)))
		lines = append(lines, line.String()+"|", strings.Repeat("| --- ", columns)+"|")
	}
	return strings.Join(lines, "\n")
}
