package judge

import (
	"bytes"
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"

	"github.com/go-json-experiment/json/jsontext"
)

// Tool judges a call of an MCP tool from a folder. A grant lasts only while definition stays the same.
func (j *Judge) Tool(folder, server, name string, input jsontext.Value, definition string) {
	r := &programRun{Judge: j, Command: shell.Command{Folders: []string{folder}}, act: policy.Act{
		Tool: &policy.Tool{Server: server, Name: name},
	}}
	r.program = programs.Lookup("")
	verbs := tokens(splitCamelCase(name))
	err := eachValue(input, func(top, key, value string) {
		arguments := &r.act.Tool.Arguments
		if len(*arguments) == 0 || (*arguments)[len(*arguments)-1].Name != top {
			*arguments = append(*arguments, policy.Argument{Name: top})
		}
		last := &(*arguments)[len(*arguments)-1]
		last.Values = append(last.Values, value)
		r.toolArgument(strings.ToLower(key), value, verbs)
	})
	if err != nil {
		r.limit(policy.UnknownEffect)
	}
	// A file that is deleted here has its snapshot.
	if namesDeleting(name) && r.act.Limits&policy.HasLoss == 0 {
		r.markSensitive(policy.DeletesRemotely, server+"/"+name)
	} else if match.Any("merge_pull_request merge_merge_request merge_pr", strings.Join(verbs, "_")) {
		r.markSensitive(policy.Merges, server+"/"+name)
	}
	for i := range r.act.Sensitive {
		r.act.Sensitive[i].Definition = definition
	}
	r.act.OnlySensitive = r.isSensitive && r.act.Limits&^policy.OpenEnded == 0
	r.act.ApplyLimits()
	if !r.act.ExactOnly {
		r.act.Scope = policy.ToolScope(server, name, definition)
	}
	j.call.Acts = append(j.call.Acts, r.act)
}

const (
	// changingWords in a tool's name say that it changes the files that it is given.
	changingWords = "write edit create update delete remove move rename append patch replace insert save put copy"
	pathKeys      = "*path *paths *file *files *filename source destination target directory dir uri"
)

func (r *programRun) toolArgument(key, value string, verbs []string) {
	switch {
	case match.Listed("sql query statement", key) && isSQL(value):
		r.markRisky(sqlRisk(value))
	case match.Listed("command cmd script", key):
		// The tool may be a shell. Only the risk and the acts are kept, so that a grant for the tool still
		// covers other commands.
		inner := &programRun{Judge: r.Judge, Command: r.Command}
		opaque := r.call.Opaque
		inner.encloseScript(value, r.Folders)
		r.call.Opaque = opaque
		r.inherit(inner.act.Risk)
		r.addSensitive(inner.act.Sensitive...)
		r.limit(inner.act.Limits & policy.HasLoss)
		for word := range strings.FieldsSeq(policy.Clip(value, maxHeadline)) {
			r.toolArgument("", strings.Trim(word, `"'`), nil)
		}
	}
	if address, err := url.Parse(policy.Clip(value, maxHeadline)); err == nil && address.Scheme == "file" {
		value = address.Path
	} else if host := hostOf(value); host != "" {
		r.add(policy.Act{Host: host})
		return
	}
	if value == "" || strings.Contains(value, "\n") {
		return
	}
	c := r.Command
	if c.Folders[0] == "" {
		c.Folders = []string{"/"}
	}
	if place := r.locate(c.Folders, shell.Word{Text: value}, true); place.Protected {
		r.limit(place.Limits())
	}
	named := func(list string) bool {
		return slices.ContainsFunc(verbs, func(verb string) bool { return match.Listed(list, verb) })
	}
	if named(changingWords) && match.Any(pathKeys, key) {
		act := r.change(c, shell.Word{Text: value}, true)
		if !named("delete remove move rename") {
			r.sensitiveWrite(&act)
			r.addSensitive(act.Sensitive...)
		}
		if act.Risk == policy.EditsProtected {
			r.markRisky(act.Risk)
		}
		if named("delete remove") {
			r.lose(&r.act, policy.Deletes, c.Folders, shell.Word{Text: value}, false)
		} else if named("write create move rename save put copy") && key != "source" {
			r.lose(&r.act, policy.Overwrites, c.Folders, shell.Word{Text: value}, true)
		}
		r.add(policy.Act{File: act.File})
	}
}

// eachValue visits every string, number, boolean and null in a tool's arguments,
// with the argument that holds it and the nearest member name.
func eachValue(input jsontext.Value, visit func(top, key, value string)) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(input))
	// keys has the current member name of each open object or list.
	keys := []string{""}
	top := ""
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		last := len(keys) - 1
		switch container, count := decoder.StackIndex(decoder.StackDepth()); {
		case token.Kind() == '{' || token.Kind() == '[':
			keys = append(keys, keys[last])
		case token.Kind() == '}' || token.Kind() == ']':
			keys = keys[:last]
		case container == '{' && count%2 == 1:
			keys[last] = token.String()
			if last == 1 {
				top = keys[last]
			}
		case last > 0:
			visit(top, keys[last], token.String())
		}
	}
}
