package shell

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
	// Appended marks a file that a redirection only adds to.
	Appended bool
	// Protected marks text that may come from a protected file.
	Protected bool
	// FoundBelow says that the word stands for all the files that a search such as find lists at or below it.
	FoundBelow bool
	// FoundName is a pattern that each of those files' names matches, if that is known.
	FoundName string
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
	// Given marks an input that is a pipe, a file or a text. Any other may be a terminal.
	Given   bool
	Text    string
	Fetched bool
	// Pipeline is the whole pipeline as typed, for its last command.
	Pipeline string
	// Local marks what comes from reading in the project.
	Local bool
	// Protected marks what may come from a protected file.
	Protected bool
	// Listing stands for the files that the stream names, if those are known.
	Listing []Word
	// Files are those whose content it is, as after "cat a.sql |".
	Files []Word
	// printed is the path that a command of a script prints.
	printed string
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
