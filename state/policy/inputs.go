package policy

// Files is what a Judge asks of the disk.
type Files interface {
	// Locate follows the links in a path. With follow false it stops at a link that ends the path.
	// An empty folder is an unknown one.
	Locate(folder, path string, follow bool) Place
	// Secrets returns the files below a folder that hold secrets.
	Secrets(folder string) []Secret
	// HasBranch reports whether the repository that holds a folder is known to have a local branch.
	HasBranch(folder, name string) bool
}

// Place is where a path leads. The zero Place is an unknown one.
type Place struct {
	File
	// Inside says that the path is in the project or, if there is none, in the agent's folder.
	Inside bool
	// Protected marks a file that holds secrets or decides what runs.
	Protected bool
	// Readable marks a protected file that holds no secrets, such as a skill. Reading or running it is ordinary.
	Readable bool
	// HoldsProtected marks a folder such as .github, or one above the state folder.
	HoldsProtected bool

	Exists, Folder, Link bool
}

func (p Place) ordinary() bool { return p.Inside && !p.Protected }

func (p Place) ordinaryToRead() bool { return p.Inside && (!p.Protected || p.Readable) }

// Secret is the name and the start of a file that a search should not print.
type Secret struct {
	Name, Text string
	// Hidden says that its name, or that of a folder on the way to it, starts with a dot.
	Hidden bool
}

// Word is one word of a command, as the program would get it.
type Word struct {
	// Text leaves an expansion as typed if its value is unknown.
	Text    string
	Unknown bool
	// Quoted says that an unknown value stays one word.
	Quoted bool
	// Pattern is the glob that the word came from.
	Pattern string
	// Fetched marks the output of a download.
	Fetched bool
	// Temporary marks a path that mktemp has just made.
	Temporary bool
	// Protected marks text that may come from a protected file.
	Protected bool
	// foundBelow says that the word stands for all the files that a search such as find lists at or below it.
	foundBelow bool
}

// Variable is an assignment that a command may see.
type Variable struct {
	Name  string
	Value Word
	// Exported says that the command sees it for certain.
	Exported bool
}

// Stream is what is known of a command's input or output.
type Stream struct {
	Text    string
	Fetched bool
	// Pipeline is the whole pipeline as typed, for its last command.
	Pipeline string
	// Local marks what comes from reading in the project.
	Local bool
	// Protected marks what may come from a protected file.
	Protected bool
	// listing stands for the files that the stream names, if those are known.
	listing []Word
}

// Command is one simple command.
type Command struct {
	// Text is the command as typed.
	Text      string
	Words     []Word
	Variables []Variable
	// Folders are those that it may run in, the likeliest first. An empty one is unknown.
	Folders []string
	Input   Stream
}
