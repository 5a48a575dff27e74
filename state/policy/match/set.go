package match

import "sync"

// Set returns a test for any of many wildcards, quick enough for every file of a large project.
// It is built when it is first used.
func Set(patterns []string) func(text string) bool {
	// A pattern is filed under its last byte or, if it ends in *, under its first.
	type index struct{ byLast, byFirst [256][]string }
	build := sync.OnceValue(func() *index {
		var filed index
		for _, pattern := range patterns {
			if last := pattern[len(pattern)-1]; last != '*' {
				filed.byLast[last] = append(filed.byLast[last], pattern)
			} else {
				filed.byFirst[pattern[0]] = append(filed.byFirst[pattern[0]], pattern)
			}
		}
		return &filed
	})
	return func(text string) bool {
		if text == "" {
			return false
		}
		filed := build()
		for _, candidates := range [...][]string{
			filed.byLast[text[len(text)-1]], filed.byFirst[text[0]], filed.byFirst['*'],
		} {
			for _, pattern := range candidates {
				if Wildcard(pattern, text) {
					return true
				}
			}
		}
		return false
	}
}
