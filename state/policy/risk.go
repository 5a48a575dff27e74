package policy

// Risk says why an act is risky. No grant covers such an act, and the guard stops it.
type Risk string

// The risks. The values cross the link.
const (
	DeletesOutside Risk = "deletes-outside"
	DeletesUnknown Risk = "deletes-unknown"
	DeletesProject Risk = "deletes-project"
	ForcePush      Risk = "force-push"
	DiscardsWork   Risk = "discards-work"
	Publishes      Risk = "publishes"
	Deploys        Risk = "deploys"
	Destroys       Risk = "destroys"
	DropsData      Risk = "drops-data"
	OverwritesRows Risk = "overwrites-rows"
	Elevates       Risk = "elevates"
	RunsDownload   Risk = "runs-download"
	EditsProtected Risk = "edits-protected"
	SendsProtected Risk = "sends-protected"
	HarmsSystem    Risk = "harms-system"
	Administers    Risk = "administers"
	Undoes         Risk = "undoes"
	TakesTyping    Risk = "takes-typing"
	Unkept         Risk = "unkept"
	Shreds         Risk = "shreds"
	Unchecked      Risk = "unchecked"
)

var riskWords = map[Risk]string{
	DeletesOutside: "deletes a folder outside the project",
	DeletesUnknown: "deletes a folder whose path is not known yet",
	DeletesProject: "deletes the project or its history",
	ForcePush:      "overwrites or deletes a remote branch",
	DiscardsWork:   "discards work that git may not bring back",
	Publishes:      "publishes",
	Deploys:        "deploys or changes live infrastructure",
	Destroys:       "destroys infrastructure or stored data",
	DropsData:      "drops or empties database tables",
	OverwritesRows: "overwrites every row of a database table",
	Elevates:       "runs as another user",
	RunsDownload:   "runs a download",
	EditsProtected: "changes a protected file",
	SendsProtected: "sends a protected file away",
	HarmsSystem:    "changes disks or the whole system",
	Administers:    "changes how approvals work",
	Undoes:         "restores or forgets snapshots",
	TakesTyping:    "takes further commands that nothing checks",
	Unkept:         "destroys unsaved work of which no snapshot can be taken",
	Shreds:         "destroys a file so that nothing can bring it back",
	Unchecked:      "is too tangled to check",
}

// Known reports whether this version has the risk.
func (r Risk) Known() bool { return riskWords[r] != "" }

// Words describes the risk. It never quotes a caller, so a card can show it as its own text.
func (r Risk) Words() string {
	if r != "" && !r.Known() {
		return "is marked risky by a newer version"
	}
	return riskWords[r]
}
