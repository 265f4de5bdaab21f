package main

import (
	"testing"
	"time"
)

func TestExpiryInHoursOrDays(t *testing.T) {
	const refused = 0
	for text, want := range map[string]time.Duration{
		"36h": 36 * time.Hour, "7d": 168 * time.Hour, "1h30m": 90 * time.Minute,
		"d": refused, "-1d": refused, "1.5d": refused, "7": refused, "999999999d": refused, "week": refused,
	} {
		if got, err := parseExpiry(text); got != want || (err != nil) != (want == refused) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}
