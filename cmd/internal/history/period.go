package history

import (
	"math"
	"strconv"
	"strings"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/card"
)

// ParseAge reads a duration that is not negative. It may also be whole days or weeks, as in 90d.
func ParseAge(text string) (age time.Duration, ok bool) {
	const day = 24 * time.Hour
	for suffix, unit := range map[string]time.Duration{"d": day, "w": 7 * day} {
		if digits, found := strings.CutSuffix(text, suffix); found {
			count, err := strconv.ParseUint(digits, 10, 64)
			return time.Duration(min(count, uint64(math.MaxInt64/unit))) * unit, err == nil
		}
	}
	age, err := time.ParseDuration(text)
	return age, err == nil && age >= 0
}

// parsePeriod reads a time as people type it, in the local zone unless it names one.
// It lasts as long as its last part: a date is a whole day, and 14:00 a whole minute.
func parsePeriod(flag, text string, now time.Time) (start, end approval.Instant, err error) {
	typed := strings.ToUpper(strings.TrimSpace(text))
	units := strings.NewReplacer(" ", "", "ago", "", "weeks", "w", "week", "w", "days", "d", "day", "d", "hours", "h",
		"hour", "h", "minutes", "m", "minute", "m", "min", "m")
	switch age, isAge := ParseAge(units.Replace(strings.ToLower(typed))); {
	case typed == "TODAY":
		typed = now.Format(time.DateOnly)
	case typed == "YESTERDAY":
		typed = now.AddDate(0, 0, -1).Format(time.DateOnly)
	case isAge:
		start = approval.At(now).Add(-age)
		return start, start + 1, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, typed, now.Location()); err == nil {
		return approval.At(day), approval.At(day.AddDate(0, 0, 1)), nil
	}
	typed = strings.ReplaceAll(strings.Replace(typed, " ", "T", 1), " ", "")
	for clock, length := range map[string]time.Duration{"15:04": time.Minute, "15:04:05": time.Second} {
		for _, zone := range []string{"", "Z07:00", "Z0700"} {
			if at, err := time.ParseInLocation(time.DateOnly+"T"+clock+zone, typed, now.Location()); err == nil {
				if strings.Contains(typed, ".") {
					length = time.Millisecond
				}
				return approval.At(at), approval.At(at.Add(length)), nil
			}
		}
	}
	return 0, 0, fault.New(fault.InvalidArgument, "%s cannot read %q; give an age such as 90d or 12h, "+
		"a date such as 2027-01-31, or a time such as 2027-01-31T14:00", flag, card.Line(text, quotedWidth))
}
