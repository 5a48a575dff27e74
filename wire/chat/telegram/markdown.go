package telegram

import (
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-telegram/bot/models"
)

// markdown puts back the markers that Telegram's apps turn into formatting, so that a struck-out "not" or a link
// behind a word reaches the caller. Text in backticks stays bare: that is how a person sends text exactly.
func markdown(text string, entities []models.MessageEntity) string {
	units := utf16.Encode([]rune(text))
	opens, closes := map[int]string{}, map[int]string{}
	// The wider of two entities that start together opens first.
	widerFirst := func(a, b models.MessageEntity) int { return b.Length - a.Length }
	for _, entity := range slices.SortedStableFunc(slices.Values(entities), widerFirst) {
		start, end := entity.Offset, entity.Offset+entity.Length
		if start < 0 || end <= start || end > len(units) {
			continue
		}
		before, after := markers(entity)
		opens[start], closes[end] = opens[start]+before, after+closes[end]
		for at := start + 1; before == quoteMarker && at < end; at++ {
			if units[at-1] == '\n' {
				opens[at] = quoteMarker + opens[at]
			}
		}
	}
	var out strings.Builder
	at := 0
	for _, r := range text {
		out.WriteString(closes[at] + opens[at])
		out.WriteRune(r)
		at += utf16.RuneLen(r)
	}
	return out.String() + closes[at]
}

const quoteMarker = "> "

func markers(entity models.MessageEntity) (before, after string) {
	switch entity.Type {
	case models.MessageEntityTypeStrikethrough:
		return "~~", "~~"
	case models.MessageEntityTypeBold:
		return "**", "**"
	case models.MessageEntityTypeItalic:
		return "__", "__" // as the apps take it, so that __init__.py arrives as typed
	case models.MessageEntityTypeSpoiler:
		return "||", "||"
	case models.MessageEntityTypeTextLink:
		return "[", "](" + entity.URL + ")"
	case models.MessageEntityTypeBlockquote, models.MessageEntityTypeExpandableBlockquote:
		return quoteMarker, ""
	default:
		return "", ""
	}
}
