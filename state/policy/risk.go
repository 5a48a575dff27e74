package policy

// Risk says why an act is risky. No grant covers such an act, and the guard stops it.
type Risk string

// The risks. The values cross the link.
const (
	deletesOutside Risk = "deletes-outside"
	deletesUnknown Risk = "deletes-unknown"
	deletesProject Risk = "deletes-project"
	forcePush      Risk = "force-push"
	discardsWork   Risk = "discards-work"
	publishes      Risk = "publishes"
	deploys        Risk = "deploys"
	destroys       Risk = "destroys"
	dropsData      Risk = "drops-data"
	overwritesRows Risk = "overwrites-rows"
	elevates       Risk = "elevates"
	runsDownload   Risk = "runs-download"
	editsProtected Risk = "edits-protected"
	sendsProtected Risk = "sends-protected"
	harmsSystem    Risk = "harms-system"
	administers    Risk = "administers"
	unchecked      Risk = "unchecked"
)

// words describes the risk. It never quotes a caller, so a card can show it as its own text.
func (r Risk) words() string {
	switch r {
	case "":
		return ""
	case deletesOutside:
		return "deletes a folder outside the project"
	case deletesUnknown:
		return "deletes a folder whose path is not known yet"
	case deletesProject:
		return "deletes the project or its history"
	case forcePush:
		return "overwrites or deletes a remote branch"
	case discardsWork:
		return "discards work that git may not bring back"
	case publishes:
		return "publishes"
	case deploys:
		return "deploys or changes live infrastructure"
	case destroys:
		return "destroys infrastructure or stored data"
	case dropsData:
		return "drops or empties database tables"
	case overwritesRows:
		return "overwrites every row of a database table"
	case elevates:
		return "runs as another user"
	case runsDownload:
		return "runs a download"
	case editsProtected:
		return "changes a protected file"
	case sendsProtected:
		return "sends a protected file away"
	case harmsSystem:
		return "changes disks or the whole system"
	case administers:
		return "changes how approvals work"
	case unchecked:
		return "is too tangled to check"
	default:
		return "is marked risky by a newer version"
	}
}
