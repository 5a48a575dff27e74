package changes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"proceed-mcp/state/mask"
	"proceed-mcp/state/snapshot"
)

const maxFileBytes = 8 << 20

var (
	errTooLarge = errors.New("it is too large to compare")
	errBinary   = errors.New("it is not text")
)

// line is a line of a diff. Its sign is +, -, a space, or @ before a jump to the line of that number.
type line struct {
	sign byte
	text string
}

// diffLines compares a file's two versions, and masks the lines.
// Each version is masked whole, since what marks a secret, such as a key's BEGIN line, may be far from the change.
func (f File) diffLines(ctx context.Context, known []string) (lines []line, _ error) {
	before, err := readText(ctx, f.before)
	if err != nil {
		return nil, err
	}
	after, err := readText(ctx, f.after)
	if err != nil {
		return nil, err
	}
	hints := mask.Hints{Known: mask.Among(known, before, after), Message: true}
	maskedBefore, _, learned := hints.HideAndLearn(before)
	hints.Known = append(hints.Known, learned...)
	maskedAfter, _ := hints.Hide(after)
	oldLines, newLines := strings.Split(maskedBefore, "\n"), strings.Split(maskedAfter, "\n")

	const headerLines = 3
	var oldAt, newAt, read int
	for text := range bytes.Lines(diff.Diff("a", []byte(before), "b", []byte(after))) {
		read++
		if read <= headerLines {
			continue
		}
		switch sign := text[0]; sign {
		case '@':
			var oldCount int
			_, _ = fmt.Sscanf(string(text), "@@ -%d,%d +%d", &oldAt, &oldCount, &newAt) // The library wrote it.
			lines = append(lines, line{sign, fmt.Sprint(max(newAt, 1))})
		case '-':
			lines = append(lines, line{sign, oldLines[oldAt-1]})
			oldAt++
		case '+':
			lines = append(lines, line{sign, newLines[newAt-1]})
			newAt++
		case ' ':
			lines = append(lines, line{sign, newLines[newAt-1]})
			oldAt, newAt = oldAt+1, newAt+1
		}
	}
	return lines, nil
}

// readText gives all line ends one form, since git may keep a file with others than the disk has.
func readText(ctx context.Context, read snapshot.ReadFunc) (string, error) {
	if read == nil {
		return "", nil
	}
	var content boundedText
	if err := read(ctx, &content); content.full {
		return "", errTooLarge
	} else if err != nil {
		return "", err
	}
	text := content.text.String()
	if strings.Contains(text, "\x00") || !utf8.ValidString(text) {
		return "", errBinary
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), nil
}

type boundedText struct {
	text strings.Builder
	full bool
}

func (b *boundedText) Write(content []byte) (int, error) {
	b.full = b.text.Len()+len(content) > maxFileBytes
	if b.full {
		return 0, errTooLarge
	}
	return b.text.Write(content)
}
