// Package policy is a tool call as data: what crosses the link, and what the rules say of it.
// Neither it nor the packages below it do any I/O. Data goes one way through them:
//
//   - shell finds the simple commands in a line.
//   - judge breaks a call into acts, such as one command or one file written, and gives each its scope and its risk.
//     It runs where the agent does, and reads what is known of each program from package programs.
//   - rules holds the acts against rules.json, in the guard and again in the broker.
//
// An act is covered if a grant or an allow rule lets it pass.
package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
)

// Check is a place where a tool call is stopped. One call meets the checks in this order.
type Check int

// The checks. Hosted tools count as Gate.
const (
	Guard Check = iota + 1
	Permission
	Gate
)

// Call is a tool call as data. It crosses the link but is never journaled, since it holds unmasked text.
// Its paths are absolute, with forward slashes.
type Call struct {
	// Agent is "claude", "gate", "hosted" and so on.
	Agent string `json:"agent,omitzero"`
	// Session names the agent session or gate process. Without one there is no session grant.
	Session string `json:"session,omitzero"`
	// Project is the project's root with links followed, or empty if there is none.
	Project string `json:"project,omitzero"`
	Check   Check  `json:"check,omitzero"`
	// Fingerprints are digests that name this very call, so that two checks of it make one card.
	Fingerprints []string `json:"fingerprints,omitzero"`
	// Processes has the agent's id for a hook, and those of its ancestors for a gate.
	// It is empty if they are not known.
	Processes []int `json:"processes,omitzero"`
	// RulesUnreadable says that the caller could not read its rules. No grant or allow rule then answers.
	RulesUnreadable bool `json:"unsure,omitzero"`

	// Home is what ~ means in a rule.
	Home string `json:"home,omitzero"`
	// Aliases are other paths of the project: its worktree, or a path through a link.
	Aliases []string `json:"aliases,omitzero"`
	// Links are those that the paths in the caller's rules lead through.
	Links []Link `json:"links,omitzero"`
	Acts  []Act  `json:"acts,omitzero"`
	// Exact is the scope of exactly this call.
	Exact Scope `json:"exact,omitzero"`
	// Pipelines are the exact scopes of a line's open-ended pipelines. Acts refer to them by number.
	Pipelines []Scope `json:"pipelines,omitzero"`
	// Opaque says that the acts may not be all that the call does. Only Exact covers it then.
	Opaque bool `json:"opaque,omitzero"`
	// LeavesSandbox marks a request to run outside the agent's sandbox. See LeaveSandbox.
	LeavesSandbox bool `json:"leaves_sandbox,omitzero"`
	// Losses are what the call would destroy. They stay where it was judged, and become a snapshot and Facts there.
	Losses []Loss `json:"-"`
	// Snapshot is the id of the snapshot that is kept, if there is one.
	Snapshot string `json:"snapshot,omitzero"`
	Facts    Facts  `json:"facts,omitzero"`
	// Guarded says that the agent has the guard and snapshots on, without which trust in a project answers nothing.
	Guarded bool `json:"guarded,omitzero"`
	// GuardOnly says that the caller leaves all that is not risky or sensitive to the agent's own prompts.
	GuardOnly bool `json:"guard_only,omitzero"`
	// Plan marks a plan put up for approval.
	Plan bool `json:"plan,omitzero"`
}

// Act is one thing that a call does. Words, File, Host or Tool says what a rule can match.
type Act struct {
	// Text is the command as typed, cut short.
	Text string `json:"text,omitzero"`
	// Whole is Text before it was cut. It stays where the call was judged.
	Whole string `json:"-"`
	// Words are a command's program and arguments. A word whose value is unknown is as typed.
	Words []string `json:"words,omitzero"`
	// Folder is where a command runs, if that is outside the project or in another repository within it.
	Folder string `json:"folder,omitzero"`
	// File is a file that is changed.
	File *File `json:"file,omitzero"`
	// Host is a host that is contacted, with its port if the URL has one. It is UnknownHost if a variable hides it.
	Host string `json:"host,omitzero"`
	Tool *Tool  `json:"tool,omitzero"`

	// Scope is the grant that covers the act. An act that has none and is not ExactOnly needs no cover:
	// cd, a wrapper such as timeout, or something that the scope of another act includes.
	Scope *Scope `json:"scope,omitzero"`
	// Pipeline counts from 1 into Call.Pipelines. At 0 the exact grant is that of the whole call.
	Pipeline int `json:"pipeline,omitzero"`
	// StaysInProject marks an act that trust in the project covers.
	StaysInProject bool `json:"stays,omitzero"`
	// Reads marks a command that seems only to read, even if it is ExactOnly.
	Reads bool `json:"reads,omitzero"`
	Risk  Risk `json:"risk,omitzero"`
	// Sensitive are the act's sensitive parts. Each needs a grant of its own, and with OnlySensitive the
	// act needs no other.
	Sensitive     []Sensitive `json:"sensitive,omitzero"`
	OnlySensitive bool        `json:"only_sensitive,omitzero"`

	// Interactive marks a shell, ssh or database client that is started with no command. See Call.AllowTyping.
	Interactive bool `json:"-"`

	// Limits are the judge's reasons for the three flags below. They stay where the call was judged.
	Limits Limit `json:"-"`
	// ExactOnly marks an act that a grant covers only exactly as it was typed.
	ExactOnly bool `json:"open,omitzero"`
	// ExceedsName marks an act that does more than its first words suggest. An allow rule must spell all of it.
	ExceedsName bool `json:"strays,omitzero"`
	// HasUnknownWords marks an act whose words do not tell what it does. No allow rule for a command covers it.
	HasUnknownWords bool `json:"unclear,omitzero"`
}

// NeedsCover reports whether a grant or an allow rule must cover the act.
func (a *Act) NeedsCover() bool { return a.ExactOnly || a.Scope != nil || len(a.Sensitive) > 0 }

// File is a changed file, with links followed.
type File struct {
	Path string `json:"path"`
	// Relative is the path within the project, or empty outside it.
	Relative string `json:"relative,omitzero"`
	// Named is the path before links were followed, if that differs. Within the project it is relative.
	Named string `json:"named,omitzero"`
	// Tree says that all below the path changes too.
	Tree bool `json:"tree,omitzero"`
	// Within is set if a part of the path is unknown.
	// It is the folder that the known start names, spelled like Named, or else ".".
	Within string `json:"within,omitzero"`
	// Nested says that the path is in another repository within the project, such as a submodule.
	Nested bool `json:"nested,omitzero"`
}

// Link is a path in a rule, and where it leads: /etc and /private/etc on macOS.
type Link struct {
	Name      string `json:"name"`
	Target    string `json:"target"`
	InProject bool   `json:"in_project,omitzero"`
}

// Tool is a call of an MCP tool.
type Tool struct {
	Server    string     `json:"server"`
	Name      string     `json:"name"`
	Arguments []Argument `json:"arguments,omitzero"`
}

// Argument is one member of a tool's arguments. A list has a value for each element.
type Argument struct {
	Name   string   `json:"name"`
	Values []string `json:"values,omitzero"`
}

// Distinguish adds a fact that tells two prompts for the same input apart, such as a network host or a
// sandbox escape. Only a grant for exactly this call, with this fact, covers the call then.
func (c *Call) Distinguish(name, value string) {
	c.Opaque = true
	c.Exact.Key = Digest(c.Exact.Key, name, value)
	c.Exact.Words = Clip(c.Exact.Words+", with "+Quote(name+" "+value), maxWords)
}

// LeaveSandbox gives the call scopes of its own, so that no grant for the same acts in a sandbox covers it.
func (c *Call) LeaveSandbox() {
	outside := func(s Scope) Scope {
		const words = ", outside the sandbox"
		return Scope{s.Kind, Digest(s.Key, "outside the sandbox"), Clip(s.Words, maxWords-len(words)) + words}
	}
	c.LeavesSandbox, c.Exact = true, outside(c.Exact)
	for i, scope := range c.Pipelines {
		c.Pipelines[i] = outside(scope)
	}
	for i := range c.Acts {
		if act := &c.Acts[i]; act.Scope != nil {
			act.Scope = new(outside(*act.Scope))
		}
	}
}

// AllowTyping says that the agent can type into what the call starts, with no further check.
// That makes each interactive act risky.
func (c *Call) AllowTyping() {
	for i := range c.Acts {
		if act := &c.Acts[i]; act.Interactive && act.Risk == "" {
			act.Risk, act.ExactOnly = TakesTyping, true
		}
	}
}

// Identify adds a tool's whole input to a call that was built from its paths alone.
// An exact grant and the fingerprint then tell two edits of one file apart.
func (c *Call) Identify(input []byte) {
	c.Exact.Key = Digest(c.Exact.Key, Canonical(input))
	c.Fingerprints = []string{c.Exact.Key}
}

// Validate refuses a call that this package does not build.
func (c *Call) Validate() error {
	switch {
	case c.Check < 0 || c.Check > Gate:
		return errors.New("the call names an unknown check")
	case c.Exact != Scope{} && !c.Exact.valid(),
		slices.ContainsFunc(c.Pipelines, func(s Scope) bool { return !s.valid() }):
		return errors.New("the call has a malformed scope")
	}
	for i := range c.Acts {
		act := &c.Acts[i]
		if act.Scope != nil && !act.Scope.valid() || act.Pipeline < 0 || act.Pipeline > len(c.Pipelines) {
			return errors.New("an act of the call has a malformed scope")
		}
	}
	return nil
}

// Size is about the number of bytes that the call holds in memory.
func (c *Call) Size() int {
	const perAct, perText = 128, 16
	size := 0
	count := func(texts ...string) {
		for _, text := range texts {
			size += perText + len(text)
		}
	}
	count(c.Agent, c.Session, c.Project, c.Home, c.Exact.Key, c.Exact.Words)
	count(c.Snapshot, c.Facts.Example, c.Facts.NoSnapshot, c.Facts.Author, c.Facts.Subject, c.Facts.Protected)
	count(c.Fingerprints...)
	count(c.Aliases...)
	for _, link := range c.Links {
		count(link.Name, link.Target)
	}
	for _, scope := range c.Pipelines {
		count(scope.Key, scope.Words)
	}
	for i := range c.Acts {
		act := &c.Acts[i]
		size += perAct + len(act.Text) + len(act.Folder) + len(act.Host) + len(act.Risk)
		count(act.Words...)
		for _, sensitive := range act.Sensitive {
			count(string(sensitive.Kind), sensitive.Target)
		}
		if act.Scope != nil {
			count(act.Scope.Key, act.Scope.Words)
		}
		if act.File != nil {
			count(act.File.Path, act.File.Relative, act.File.Named, act.File.Within)
		}
		if act.Tool != nil {
			count(act.Tool.Server, act.Tool.Name)
			for _, argument := range act.Tool.Arguments {
				count(argument.Name)
				count(argument.Values...)
			}
		}
	}
	return size
}

// Digest names a list of texts without showing them.
func Digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		sum.Write([]byte(strconv.Itoa(len(part)) + ":"))
		sum.Write([]byte(part))
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// UnknownHost stands for a host that a variable hides.
const UnknownHost = "$"

// UnknownMarks start the part of a path that is not known yet.
const UnknownMarks = "$`*?[{"
