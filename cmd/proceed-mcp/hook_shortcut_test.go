package main

import (
	"context"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestTheHookShortcutReadsALineAsKongDoes(t *testing.T) {
	t.Parallel()
	pieces := [][]string{
		{"--guard"}, {"--changes"}, {"--follow"}, {"--owner", "ci"}, {"--expires", "1h"}, {"--state-dir", "/srv/a b"},
		{"--owner"}, {"--expires"}, {"--state-dir"}, {"--guard=false"}, {"--expires=2m"}, {"--help"}, {"--"},
		{"-"}, {""}, {"false"}, {"90s"}, {"48h"}, {"-5s"}, {"~/${version}"}, {"codex"},
	}
	random, taken := rand.New(rand.NewPCG(1, 1)), 0
	for range 3000 {
		args := []string{"hook", []string{"claude", "gemini", "opencode", "Claude"}[random.IntN(4)]}
		for range random.IntN(5) {
			args = append(args, pieces[random.IntN(1+random.IntN(len(pieces)))]...)
		}
		got, ok := parseHookShortcut(args)
		if !ok {
			continue
		}
		taken++
		var want hookShortcut
		parsed, err := newParser(&want.globalFlags, "hook", context.Background).Parse(args)
		if err != nil {
			t.Fatalf("%q: the shortcut takes it, and kong says %v", args, err)
		}
		if want.hookCmd = parsed.Selected().Target.Interface().(hookCmd); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: the shortcut reads %+v, and kong %+v", args, got, want)
		}
	}
	if taken < 500 {
		t.Errorf("the shortcut took only %d lines", taken)
	}
}
