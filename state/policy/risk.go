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
	Unchecked      Risk = "unchecked"
)

// Words describes the risk. It never quotes a caller, so a card can show it as its own text.
func (r Risk) Words() string {
	switch r {
	case "":
		return ""
	case DeletesOutside:
		return "deletes a folder outside the project"
	case DeletesUnknown:
		return "deletes a folder whose path is not known yet"
	case DeletesProject:
		return "deletes the project or its history"
	case ForcePush:
		return "overwrites or deletes a remote branch"
	case DiscardsWork:
		return "discards work that git may not bring back"
	case Publishes:
		return "publishes"
	case Deploys:
		return "deploys or changes live infrastructure"
	case Destroys:
		return "destroys infrastructure or stored data"
	case DropsData:
		return "drops or empties database tables"
	case OverwritesRows:
		return "overwrites every row of a database table"
	case Elevates:
		return "runs as another user"
	case RunsDownload:
		return "runs a download"
	case EditsProtected:
		return "changes a protected file"
	case SendsProtected:
		return "sends a protected file away"
	case HarmsSystem:
		return "changes disks or the whole system"
	case Administers:
		return "changes how approvals work"
	case Unchecked:
		return "is too tangled to check"
	default:
		return "is marked risky by a newer version"
	}
}
