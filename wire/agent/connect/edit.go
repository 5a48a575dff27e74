package connect

import (
	"slices"

	"proceed-mcp/wire/settings"
)

// Edit changes our part of a file.
type Edit func(root settings.Table, notes *Notes) error

// Notes tell the person what an edit did to their entries.
type Notes []string

// Add says each thing once.
func (n *Notes) Add(text string) {
	addOnce((*[]string)(n), text)
}

// addOnce only looks at the last few, which keeps a file with thousands of servers linear.
func addOnce(list *[]string, text string) {
	if !slices.Contains((*list)[max(0, len(*list)-100):], text) {
		*list = append(*list, text)
	}
}
