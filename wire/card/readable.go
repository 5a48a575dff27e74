package card

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	nonJoiner  = '\u200C'
	joiner     = '\u200D'
	textStyle  = '\uFE0E'
	emojiStyle = '\uFE0F'
	keycap     = '\u20E3'
	blackFlag  = '\U0001F3F4'

	// maxMarks is enough for Burmese and Tibetan. A taller stack draws over the lines around it.
	maxMarks = 6
)

// readable reports whether r, which is not ASCII, can be shown as itself between previous and rest.
// An invisible character passes only where a script or an emoji needs it, and never twice in a row.
func readable(r, previous rune, marks int, rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	switch r {
	case tabSign, returnSign, breakSign, maskSign, factSign:
		return false
	case '\u030A', '\u0333', '\u033F': // Telegram deletes these marks
		return false
	// Letters and symbols that draw nothing.
	case '\u115F', '\u1160', '\u3164', '\uFFA0', '\u2800', '\uFFFC', '\U0001D159':
		return false
	case joiner:
		return (isEmoji(previous) || previous == emojiStyle) && isEmoji(next) || joins(previous, next)
	case nonJoiner:
		return joins(previous, next)
	case textStyle, emojiStyle:
		return isEmoji(previous) || next == keycap && strings.ContainsRune("0123456789#*", previous)
	case '\u3000': // the space of Chinese and Japanese
		return previous >= utf8.RuneSelf && rest != "" && next >= utf8.RuneSelf
	case '\u00A0', '\u202F':
		return previous == '«' || next == '»' || unicode.IsLetter(previous) && endsFrenchClause(rest)
	}
	switch {
	case unicode.IsLetter(r):
		return true
	case unicode.Is(unicode.Variation_Selector, r):
		return unicode.IsLetter(previous) && unicode.In(previous, unicode.Han, unicode.Mongolian)
	case unicode.IsMark(r):
		hasBase := unicode.IsLetter(previous) || previous >= utf8.RuneSelf || r == keycap && previous > ' '
		return hasBase && marks < maxMarks && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
	}
	return isEmoji(r) || unicode.IsPrint(r) || unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

// attaches reports whether r belongs to the character before it.
func attaches(r rune) bool {
	return r >= utf8.RuneSelf && (r == joiner || r == nonJoiner || unicode.IsMark(r))
}

// isEmoji goes by block, so that emoji newer than Go's Unicode tables stay readable.
func isEmoji(r rune) bool {
	switch {
	case r >= 0x1F300 && r <= 0x1F6FF, r >= 0x1F900 && r <= 0x1F9FF, r >= 0x1FA70 && r <= 0x1FAFF:
		return true
	case r < utf8.RuneSelf || r == utf8.RuneError:
		return false
	}
	return unicode.Is(unicode.So, r) || strings.ContainsRune("‼⁉ℹ↔⤴⤵◻◼◽◾〰〽", r)
}

// joins reports whether a joiner or non-joiner between two characters is part of a word's spelling.
func joins(previous, next rune) bool {
	return usesJoiners(previous) && (usesJoiners(next) || unicode.IsMark(previous))
}

func usesJoiners(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M) && unicode.In(r,
		unicode.Arabic, unicode.Syriac, unicode.Nko, unicode.Mongolian, unicode.Devanagari, unicode.Bengali,
		unicode.Gurmukhi, unicode.Gujarati, unicode.Oriya, unicode.Tamil, unicode.Telugu, unicode.Kannada,
		unicode.Malayalam, unicode.Sinhala, unicode.Myanmar, unicode.Khmer)
}

// endsFrenchClause reports whether text starts with a sign that French sets after a no-break space.
func endsFrenchClause(text string) bool {
	return text != "" && strings.ContainsAny(text[:1], "?!:") && (len(text) == 1 || text[1] == ' ' || text[1] == '\n')
}

// flagTags returns the size of the tag characters at the start of text that turn a black flag into
// that of England, Scotland or Wales. Any other run of tags is hidden text.
func flagTags(text string) int {
	for _, tags := range [...]string{
		"\U000E0067\U000E0062\U000E0065\U000E006E\U000E0067\U000E007F",
		"\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
		"\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F",
	} {
		if strings.HasPrefix(text, tags) {
			return len(tags)
		}
	}
	return 0
}
