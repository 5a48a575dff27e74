package policy

// Sensitivity is a kind of act between ordinary and risky. The guard asks about it, until it is allowed for its target.
type Sensitivity string

// The kinds. The values cross the link, and are part of a grant's key.
const (
	PushesToDefault    Sensitivity = "pushes-to-default"
	Merges             Sensitivity = "merges"
	RewritesOwnBranch  Sensitivity = "rewrites-own-branch"
	WritesWorkflow     Sensitivity = "writes-workflow"
	WritesEnv          Sensitivity = "writes-env"
	KillsByName        Sensitivity = "kills-by-name"
	RemovesContainers  Sensitivity = "removes-containers"
	ClearsData         Sensitivity = "clears-data"
	DeletesRemotely    Sensitivity = "deletes-remotely"
	ChangesHost        Sensitivity = "changes-host"
	ReadsHostAsRoot    Sensitivity = "reads-host-as-root"
	ResetsTestDatabase Sensitivity = "resets-test-database"
)

// Sensitive is a sensitive act on one target, such as a branch, a file or a host.
type Sensitive struct {
	Kind   Sensitivity `json:"kind"`
	Target string      `json:"target"`
	// Definition ties a grant for an MCP tool to that tool and its server, as ToolScope does.
	Definition string `json:"definition,omitzero"`
}

// wording says what the act does, and how a grant for it starts.
func (s Sensitivity) wording() (does, grant string) {
	switch s {
	case "":
		return "", ""
	case PushesToDefault:
		return "may push to the default branch", "pushing to"
	case Merges:
		return "merges a pull request", "merging pull requests with"
	case RewritesOwnBranch:
		return "rewrites your own branch", "rewriting your own commits on"
	case WritesWorkflow:
		return "writes a CI workflow", "writing"
	case WritesEnv:
		return "writes a .env file", "writing"
	case KillsByName:
		return "ends every process of a name", "ending every process that matches"
	case RemovesContainers:
		return "removes or stops containers or images in bulk", "cleaning up with"
	case ClearsData:
		return "clears data that a program or a device keeps", "clearing data with"
	case DeletesRemotely:
		return "deletes something on a server", "deleting through"
	case ChangesHost:
		return "changes files or services on another machine", "changing files and services on"
	case ReadsHostAsRoot:
		return "reads another machine as root", "reading as root on"
	case ResetsTestDatabase:
		return "resets a test database", "resetting the test database of"
	default:
		return "is marked sensitive by a newer version", "an act on"
	}
}

// Words describes the kind. It never quotes a caller, so a card can show it as its own text.
func (s Sensitivity) Words() string {
	does, _ := s.wording()
	return does
}

// Known reports whether this version has the kind.
func (s Sensitivity) Known() bool { return s != "" && s.Words() != Sensitivity("?").Words() }

// Scope is the only grant that covers the act.
func (s Sensitive) Scope() Scope {
	_, grant := s.Kind.wording()
	return Scope{ScopeSensitive, Digest(string(s.Kind), s.Target+s.Definition), grant + " " + Quote(s.Target)}
}
