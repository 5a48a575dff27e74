package changes

import (
	"context"
	"strings"

	"proceed-mcp/state/mask"
	"proceed-mcp/state/secretfile"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/page"
	"proceed-mcp/wire/secrets"
)

// The limits keep a page quick to open on a phone.
const (
	maxCommits   = 50
	maxCompared  = 300
	maxNamed     = 3000
	maxFileLines = 2000
	maxPageLines = 20_000
	maxPageBytes = 4 << 20
	lineWidth    = 1000
	// A file with more lines than this starts folded, so that it does not bury the others.
	maxOpenLines = 200
)

// drawing is a page that is being written.
type drawing struct {
	*page.Page
	known []string
	lines int
}

// Page draws the changes as one HTML file. Secrets are masked, and a secret file is only named.
// The title is shown as it is, so it must be masked already.
func (c *Changes) Page(ctx context.Context, title string) ([]byte, error) {
	d := drawing{Page: page.New(title), known: secrets.Of(c.root)}
	d.Add(`<p class="faint">%s</p>`, c.Summary())
	for _, commit := range c.Commits[:min(len(c.Commits), maxCommits)] {
		d.Add(`<div class="row"><code class="faint">%s</code> %s <span class="faint">· %s</span></div>`+"\n",
			commit.ID[:7], d.masked(commit.Subject), d.masked(commit.Author))
	}
	d.noteRest(len(c.Commits)-maxCommits, "more commit")
	for i, file := range c.Files[:min(len(c.Files), maxNamed)] {
		switch {
		case secretfile.Is(file.Path):
			d.name(file, "a secret file, so it is not shown")
		case i >= maxCompared || d.lines >= maxPageLines || len(d.Bytes()) >= maxPageBytes:
			d.name(file, "not shown, since the page is full")
		default:
			d.compare(ctx, file)
		}
	}
	d.noteRest(len(c.Files)-maxNamed, "more file")
	return d.Bytes(), ctx.Err()
}

func (d *drawing) masked(text string) string {
	return card.MaskedLine(mask.Hints{Known: d.known, Message: true}.Text(text), lineWidth)
}

func (d *drawing) noteRest(count int, noun string) {
	if count > 0 {
		d.Add(`<p class="faint">Not shown: %s.</p>`+"\n", card.Count(count, noun))
	}
}

func (f File) state() string {
	switch {
	case f.before == nil:
		return "new"
	case f.after == nil:
		return "deleted"
	default:
		return "changed"
	}
}

func (d *drawing) name(file File, note string) {
	d.Add(`<div class="file"><code>%s</code> <span class="faint">%s; %s</span></div>`+"\n", d.masked(file.Path),
		file.state(), note)
}

func (d *drawing) compare(ctx context.Context, file File) {
	lines, err := file.diffLines(ctx, d.known)
	switch {
	case err != nil:
		d.name(file, d.masked(err.Error()))
		return
	case len(lines) == 0 && file.state() == "changed":
		d.name(file, "only its line ends differ")
		return
	case len(lines) == 0:
		d.name(file, "it is empty")
		return
	}
	counts := map[byte]int{}
	for _, l := range lines {
		counts[l.sign]++
	}
	if len(lines) <= maxOpenLines {
		d.Add(`<details class="file" open>`)
	} else {
		d.Add(`<details class="file">`)
	}
	d.Add(`<summary><code>%s</code> <span><span class="faint">%s</span> `+
		`<span class="good">+%s</span> <span class="bad">−%s</span></span></summary><div class="diff">`,
		d.masked(file.Path), file.state(), counts['+'], counts['-'])
	shown := 0
	for ; shown < min(len(lines), maxFileLines) && len(d.Bytes()) < maxPageBytes; shown++ {
		d.line(lines[shown])
	}
	d.lines += shown
	d.Add("</div>")
	d.noteRest(len(lines)-shown, "more line")
	d.Add("</details>\n")
}

func (d *drawing) line(l line) {
	// A page can show a tab, and a space at the end of a line harms nobody here.
	text := strings.TrimRight(strings.ReplaceAll(l.text, "\t", "  "), " ")
	text = card.MaskedLine(text, lineWidth)
	switch l.sign {
	case '@':
		d.Add("<i> line %s</i>\n", text)
	case '+':
		d.Add("<ins>+%s</ins>\n", text)
	case '-':
		d.Add("<del>-%s</del>\n", text)
	default:
		d.Add("<span> %s</span>\n", text)
	}
}
