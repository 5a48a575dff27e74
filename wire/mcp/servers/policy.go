package servers

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// Filter selects tools. A tool must match every field that is set.
type Filter struct {
	Names    []string `json:"tool_names,omitzero"`
	ReadOnly *bool    `json:"read_only,omitzero"`
}

// UnmarshalJSON reads a list of names, or an object with the fields of Filter.
func (f *Filter) UnmarshalJSON(text []byte) error {
	type fields Filter
	var err error
	if jsontext.Value(text).Kind() == '[' {
		err = json.Unmarshal(text, &f.Names)
	} else {
		err = json.Unmarshal(text, (*fields)(f), json.RejectUnknownMembers(true))
	}
	if err != nil || f.Names == nil && f.ReadOnly == nil || slices.Contains(f.Names, "") {
		return formError(err,
			`a list of tool names, or {"tool_names":[...],"read_only":true} with either or both fields`)
	}
	return nil
}

// Matches reports whether the filter selects a tool. A nil filter selects none.
func (f *Filter) Matches(tool Tool) bool {
	return f != nil && (f.Names == nil || slices.Contains(f.Names, tool.Name)) &&
		(f.ReadOnly == nil || *f.ReadOnly == tool.ReadOnly)
}

// ByHint reports whether the filter depends on what a server says of its tools.
func (f *Filter) ByHint() bool { return f != nil && f.ReadOnly != nil }

// Approval is a require_approval value. The zero value asks for every call.
type Approval struct {
	Always *Filter `json:"always,omitzero"`
	Never  *Filter `json:"never,omitzero"`
}

// UnmarshalJSON reads "always", "never" or an object with the fields of Approval.
func (a *Approval) UnmarshalJSON(text []byte) error {
	type fields Approval
	switch word, _ := jsonrpc.Text(text); word {
	case "always":
		*a = Approval{}
		return nil
	case "never":
		*a = Approval{Always: &Filter{Names: []string{}}}
		return nil
	}
	if err := json.Unmarshal(text, (*fields)(a), json.RejectUnknownMembers(true)); err != nil {
		return formError(err, `"always", "never", or {"always":[...],"never":[...]} with either or both lists`)
	}
	if a.Never.ByHint() && a.Never.Names == nil && !*a.Never.ReadOnly {
		return wrongForm(`has "never":{"read_only":false}, which would let every tool that writes run unasked; ` +
			`use true, or name the tools`)
	}
	if a.Never == nil && a.Always.ByHint() && a.Always.Names == nil && *a.Always.ReadOnly {
		return wrongForm(`has "always":{"read_only":true}, which would let every tool that writes run unasked; ` +
			`use false, or name the tools`)
	}
	return nil
}

// wrongForm is a fault in a value, worded to follow the value's name.
type wrongForm string

func (w wrongForm) Error() string { return string(w) }

func formError(cause error, forms string) error {
	semantic, ok := errors.AsType[*json.SemanticError](cause)
	if inner, nested := errors.AsType[wrongForm](cause); ok && nested {
		return wrongForm(fmt.Sprintf("has %q, which %s", semantic.JSONPointer.LastToken(), inner))
	}
	if ok && errors.Is(cause, json.ErrUnknownName) {
		return wrongForm(fmt.Sprintf("has the unknown key %q; it must be %s", semantic.JSONPointer.LastToken(), forms))
	}
	return wrongForm("must be " + forms)
}

// Policy says which of a server's tools may be called, and which calls ask first.
type Policy struct {
	// Allowed is nil when all tools are.
	Allowed  *Filter  `json:"allowed_tools"`
	Approval Approval `json:"require_approval"`
}

// PolicyFromFlags reads --require-approval and --allowed-tools. A flag that was not given is nil.
func PolicyFromFlags(approval, allowed *string) (Policy, error) {
	var policy Policy
	if approval != nil {
		text := jsontext.Value(*approval)
		if text.Kind() != '{' && text.Kind() != '"' {
			text = jsonrpc.Quote(*approval)
		}
		if err := policy.Approval.UnmarshalJSON(text); err != nil {
			return policy, fault.New(fault.InvalidArgument, "--require-approval %v", err)
		}
	}
	if allowed == nil {
		return policy, nil
	}
	policy.Allowed = &Filter{}
	if text := jsontext.Value(*allowed); text.Kind() != '{' && text.Kind() != '[' {
		policy.Allowed.Names = append([]string{}, strings.Fields(strings.ReplaceAll(*allowed, ",", " "))...)
	} else if err := policy.Allowed.UnmarshalJSON(text); err != nil {
		return policy, fault.New(fault.InvalidArgument, "--allowed-tools %v", err)
	}
	return policy, nil
}

// Allows reports whether a tool is listed and callable.
func (p *Policy) Allows(tool Tool) bool { return p.Allowed == nil || p.Allowed.Matches(tool) }

// NeedsCatalog reports whether Check and Asks must be given the server's tools.
func (p *Policy) NeedsCatalog() bool {
	return p.ByHint() || p.Approval.Always != nil && len(p.Approval.Always.Names) > 0
}

// ByHint reports whether any of the policy's filters has read_only.
func (p *Policy) ByHint() bool {
	return p.Allowed.ByHint() || p.Approval.Always.ByHint() || p.Approval.Never.ByHint()
}

// Check fails if a name in the always list selects no tool, since a slip there lets the real tool through.
func (p *Policy) Check(catalog *Catalog) error {
	if p.Approval.Always == nil {
		return nil
	}
	for _, name := range p.Approval.Always.Names {
		tool, listed := catalog.Find(name)
		if !listed {
			return fault.New(fault.InvalidArgument,
				"require_approval names %q under always, but the server has no such tool; "+
					"no call runs until the person corrects that name", name)
		}
		if !p.Approval.Always.Matches(tool) {
			return fault.New(fault.InvalidArgument,
				"require_approval names %q under always, but read_only there leaves that tool out; "+
					"no call runs until the person removes read_only", name)
		}
	}
	return nil
}

// Asks reports whether a call to this tool needs approval.
func (p *Policy) Asks(name string, catalog *Catalog) bool {
	always, never := p.Approval.Always, p.Approval.Never
	tool, listed := catalog.Find(name)
	switch {
	case always.Matches(tool):
		return true
	case always == nil || never != nil:
		return !never.Matches(tool)
	case listed:
		return false
	default:
		// A forgiving server may take this name for one that asks.
		return always.ByHint() || slices.ContainsFunc(always.Names, func(asks string) bool {
			return jsonrpc.Resembles(name, asks)
		})
	}
}
