package agent

// Paths are an agent's own files that need protection. All are in lower case, since some disks ignore case.
//
// A part is matched anywhere in a path. One that ends in a slash is a whole name, and all that is below it:
// "/.x/hooks/" is that folder, and "/.x/settings" is settings.json and settings.local.json too.
type Paths struct {
	// SecretParts hold its logins.
	SecretParts []string
	// ControlNames are files in any folder, and ControlParts are parts, that decide what it runs.
	ControlNames, ControlParts []string
	// InstructionParts are subagents, commands and skills. They can carry hooks, servers, shell code and tools
	// that need no permission. Agents read them all day, so only changing them is protected.
	InstructionParts []string
	// Notes are its own plans and notes, from the home folder, with * for any characters. They are scratch.
	Notes []string
	// Folders are the names of folders whose removal takes such files along.
	Folders []string
}
