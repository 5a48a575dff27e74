package history

import (
	"fmt"
	"testing"
	"time"
)

func TestTimesAreTakenAsPeopleTypeThem(t *testing.T) {
	now := time.Date(2027, 3, 10, 9, 30, 0, 0, time.FixedZone("", 2*60*60))
	for typed, want := range map[string]string{
		"90d":                        "2026-12-10T07:30:00.000Z 1ms",
		"2W":                         "2027-02-24T07:30:00.000Z 1ms",
		" 1h30m ":                    "2027-03-10T06:00:00.000Z 1ms",
		"3 days ago":                 "2027-03-07T07:30:00.000Z 1ms",
		"today":                      "2027-03-09T22:00:00.000Z 24h0m0s",
		"Yesterday":                  "2027-03-08T22:00:00.000Z 24h0m0s",
		"2027-01-31":                 "2027-01-30T22:00:00.000Z 24h0m0s",
		"2027-01-31 14:00":           "2027-01-31T12:00:00.000Z 1m0s",
		"2027-01-31t14:00z":          "2027-01-31T14:00:00.000Z 1m0s",
		"2027-01-31T14:00:05-0500":   "2027-01-31T19:00:05.000Z 1s",
		"2027-01-31 14:00:05 +01:00": "2027-01-31T13:00:05.000Z 1s",
		"2027-01-31T14:00:05.250Z":   "2027-01-31T14:00:05.250Z 1ms",
	} {
		start, end, err := parsePeriod("--since", typed, now)
		if got := fmt.Sprint(start, " ", end.Sub(start)); err != nil || got != want {
			t.Errorf("%q gives %s (%v), want %s", typed, got, err, want)
		}
	}
}
