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

const instantLayout = "2006-01-02T15:04:05.000Z"

func (i Instant) String() string { return i.Time().Format(instantLayout) }

// AppendText implements encoding.TextAppender.
func (i Instant) AppendText(text []byte) ([]byte, error) {
	return i.Time().AppendFormat(text, instantLayout), nil
}

// MarshalText implements encoding.TextMarshaler.
func (i Instant) MarshalText() ([]byte, error) { return i.AppendText(nil) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (i *Instant) UnmarshalText(text []byte) error {
	var parsed time.Time
	err := parsed.UnmarshalText(text)
	*i = At(parsed)
	return err
}
