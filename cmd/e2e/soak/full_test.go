//go:build soak

package soak_test

import (
	"flag"
	"math/rand/v2"
	"testing"
)

var kills = flag.Int("kills", 1000, "how often TestSoak kills the broker")

func TestSoak(t *testing.T) { soakThrough(t, *kills, 50, rand.Uint64()) }
