package policy

// Limit is a set of reasons why a grant covers an act more narrowly than by its name.
type Limit uint32

// The reasons. Act.ApplyLimits says what follows from each.
const (
	OutsideProject Limit = 1 << iota
	SecretFile
	// ProtectedFile is one that holds no secret, but decides what runs.
	ProtectedFile
	OtherHost
	GlobalOption
	UnsafeOption
	// BeyondReading marks a program that usually only reads, as in "find -delete".
	BeyondReading
	UnknownWord
	// UnknownEffect is a program, code or input that the words do not show, or a variable that changes what runs.
	UnknownEffect
	InlineCode
	NoProject
	OpenEnded
	InScratch
	// UnreadScript marks a command that runs a script which is too large, or too deep within others, to be read.
	UnreadScript
	// NamedVariable is part of the command's name in a grant, as in "RAILS_ENV=production rake".
	NamedVariable
	// RemoteSystem marks a program such as kubectl. A grant by its name still covers it.
	RemoteSystem
	// NamesElsewhere marks code or an unknown word that may lead out of the project. Only trust in a project heeds it.
	NamesElsewhere
	// HasLoss marks an act that adds to Call.Losses. It limits nothing while a snapshot can be taken.
	HasLoss

	// exceedsName are the reasons for which an allow rule must spell all of an act.
	exceedsName = OutsideProject | SecretFile | ProtectedFile | OtherHost | GlobalOption | UnsafeOption |
		BeyondReading | UnknownWord | InScratch
	// hidesEffect are those for which no allow rule for a command covers it.
	hidesEffect = UnknownWord | UnknownEffect | NamedVariable
)

// limitWords follow "it", in the order of the constants.
var limitWords = [...]string{
	"reaches outside the project",
	"may show or use a secret file",
	"names a protected file",
	"names another host",
	"has an option that acts on the whole machine",
	"has an option that changes what runs",
	"does more than read",
	"has a word whose value is not known yet",
	"depends on a variable or on its input",
	"runs the code that it is given",
	"runs in no project",
	"can do too much to be granted by its name",
	"does more than read in a scratch folder",
	"runs a script that is too large or too deeply nested to read",
}

// ExactOnly reports whether a grant covers the act only exactly.
func (l Limit) ExactOnly() bool { return l&^(NamedVariable|RemoteSystem|NamesElsewhere|HasLoss) != 0 }

// Words gives the reasons why a grant covers the act only exactly.
func (l Limit) Words() (reasons []string) {
	if (l &^ OpenEnded).ExactOnly() {
		l &^= OpenEnded // The others say more.
	}
	for i, words := range limitWords {
		if l&(1<<i) != 0 {
			reasons = append(reasons, words)
		}
	}
	return reasons
}

// ApplyLimits sets the flags that cross the link.
func (a *Act) ApplyLimits() {
	a.ExactOnly = a.Limits.ExactOnly()
	a.ExceedsName = a.Limits&exceedsName != 0
	a.HasUnknownWords = a.Limits&hidesEffect != 0
}
