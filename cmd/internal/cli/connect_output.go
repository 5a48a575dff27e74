package cli

import (
	"fmt"
	"path/filepath"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/agent/connect"
)

func printSnippets(plan connect.Plan) error {
	for _, file := range plan.Files {
		snippet, err := file.Snippet()
		if err != nil {
			return fault.New(fault.InvalidArgument,
				"cannot write these paths as text: %v; move the program or the state folder", err)
		}
		if snippet != "" {
			fmt.Printf("In %s:\n\n%s\n", file.Path, snippet)
		}
	}
	return nil
}

// mergePlan fails unless every file can be merged.
func mergePlan(plan connect.Plan) (changes []connect.Change, err error) {
	for _, file := range plan.Files {
		change, err := file.Merge()
		if err != nil {
			return nil, fault.New(fault.InvalidArgument,
				"changed nothing, because %s cannot be merged: %v; fix that and run this again", file.Path, err)
		}
		if change.Needed || len(change.Notes) > 0 || !file.Optional {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

const nothingToRemove = "Its files hold nothing that connect wrote."

// printChanges says what would become of the person's entries. It shows none of their values, which may be secret.
func printChanges(plan connect.Plan, removing bool) error {
	changes, err := mergePlan(plan)
	if removing && len(changes) == 0 && err == nil {
		fmt.Println(nothingToRemove)
	}
	for _, change := range changes {
		if len(change.Notes) > 0 {
			fmt.Printf("With --write, in %s:\n", change.Path)
			printChangeNotes(change)
			fmt.Println()
		}
	}
	return err
}

func writePlan(plan connect.Plan, removing bool) error {
	plan.RemoveTemporaries()
	changes, err := mergePlan(plan)
	if err != nil {
		_ = printSnippets(plan) // They can be added by hand. The error is the one to act on.
		return err
	}
	if removing && len(changes) == 0 {
		fmt.Println(nothingToRemove)
		return nil
	}
	untilInterrupted() // Ctrl+C now would leave temporary copies, and saving takes only a moment.
	saved, err := connect.Save(changes)
	for _, file := range saved {
		fmt.Println(describeSaved(file, removing))
		printChangeNotes(file.Change)
	}
	if err != nil {
		return fault.New(fault.StorageFailure, "%v; run this again once that is fixed", err)
	}
	fmt.Println()
	printNotes(plan)
	return nil
}

func describeSaved(file connect.Saved, removing bool) string {
	var text string
	switch {
	case !file.Needed && removing:
		return file.Path + " stays as it is."
	case !file.Needed:
		return file.Path + " is already set up."
	case file.Deletes:
		text = "Deleted " + file.Path + "."
	case file.Backup != "":
		text = "Updated " + file.Path + "."
	case removing:
		text = "Restored " + file.Path + "."
	default:
		text = "Wrote " + file.Path + "."
	}
	if file.Backup != "" {
		text += " The old one is " + filepath.Base(file.Backup) + "."
	}
	return text
}

func printChangeNotes(change connect.Change) {
	for _, note := range change.Notes {
		fmt.Println("  " + note)
	}
}

func printNotes(plan connect.Plan) {
	for _, note := range plan.Notes {
		fmt.Println(note)
	}
}
