package approval

import "time"

// Instant is wall-clock time in Unix milliseconds. It has no monotonic part,
// so a deadline also passes while the machine sleeps.
type Instant int64

// At converts a time.
func At(t time.Time) Instant { return Instant(t.UnixMilli()) }

// Time converts to UTC.
func (i Instant) Time() time.Time { return time.UnixMilli(int64(i)).UTC() }

// Add returns the instant d later.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d.Milliseconds()) }

// Sub returns the time from earlier to i.
func (i Instant) Sub(earlier Instant) time.Duration { return i.Time().Sub(earlier.Time()) }

func (i Instant) String() string { return i.Time().Format("2006-01-02T15:04:05.000Z") }

// MarshalText implements encoding.TextMarshaler.
func (i Instant) MarshalText() ([]byte, error) { return []byte(i.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (i *Instant) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.RFC3339, string(text))
	*i = At(parsed)
	return err
}
