//go:build soak

package soak_test

import (
	"math/rand/v2"
	"testing"
)

func TestSoak(t *testing.T) { soakThrough(t, 1000, 50, rand.Uint64()) }
