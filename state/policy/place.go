package policy

// Place is where a path leads. The zero Place is an unknown one.
type Place struct {
	File
	// Inside says that the path is in the project or, if there is none, in the agent's folder.
	Inside bool
	// Protected marks a file that holds secrets or decides what runs.
	Protected bool
	// Secret marks a protected file that holds secrets.
	Secret bool
	// Readable marks a protected file that holds no secrets, such as a skill. Reading it is ordinary.
	// It is in the project, or in a folder of an agent's own.
	Readable bool
	// HoldsProtected marks a folder such as .github, or one above the state folder.
	HoldsProtected bool
	// Scratch marks what nobody would miss: what lies below a temporary folder, and an agent's own notes.
	Scratch bool
	// TempRoot marks a temporary folder itself, and TempRepository a path in a repository there. Neither is scratch.
	TempRoot, TempRepository bool

	Exists, Folder, Link bool
}

// Ordinary reports whether a grant can cover any use of the place.
func (p Place) Ordinary() bool { return p.Inside && !p.Protected }

// OrdinaryToRead reports whether a grant can cover reading the place.
func (p Place) OrdinaryToRead() bool { return p.Readable || (p.Inside || p.Scratch) && !p.Protected }

// Limits are the reasons why the place is not Ordinary. An unknown place counts as outside the project.
func (p Place) Limits() (why Limit) {
	if p.Scratch {
		why = InScratch
	} else if !p.Inside {
		why = OutsideProject
	}
	if p.Secret {
		return why | SecretFile
	}
	if p.Protected {
		return why | ProtectedFile
	}
	return why
}

// LimitsToRead are the Limits of only reading the place. An agent's own skill is ordinary, but lies in another folder.
func (p Place) LimitsToRead() Limit {
	switch {
	case !p.OrdinaryToRead():
		return p.Limits()
	case p.Inside || p.Scratch:
		return 0
	}
	return NamesElsewhere
}
