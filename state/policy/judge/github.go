package judge

import (
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// github judges the filters and the raw API requests of gh and glab.
func (r *programRun) github(parsed arguments) {
	r.limitIf(policy.SecretFile, !allWords(parsed.values("-q --jq"), jqOnlyPrints))
	if parsed.operand(0) == "co" || match.Listed("checkout co", parsed.operand(1)) {
		r.branches.switched, r.branches.current = true, ""
	}
	if parsed.operand(0) != "api" {
		// "api" may still be the subcommand, after an option that the program's file lacks.
		r.limitIf(policy.OpenEnded, slices.Contains(texts(r.subcommand(parsed)), "api"))
		return
	}
	methods := strings.ToUpper(joined(parsed.values("-X --method")))
	endpoint := strings.Trim(parsed.operand(1), "/")
	if onlyReadsAPI(parsed, methods, endpoint) {
		r.act.Limits &^= policy.RemoteSystem
	}
	switch {
	case (methods == "" || methods == "GET") && parsed.only("-X --method -q --jq --paginate --slurp") &&
		len(parsed.operands) == 2 && endpoint != "graphql":
		r.name += " --method GET"
		return
	case onlyComments(r.args, methods, endpoint):
		r.name += " --method POST .../comments"
		return
	case methods == "PUT" && strings.HasSuffix(endpoint, "/merge"),
		endpoint == "graphql" && strings.Contains(joined(r.args), "mergePullRequest"):
		r.markSensitive(policy.Merges, r.base+" api")
	case endpoint == "graphql" && mutationDeletes(joined(r.args)):
		r.markSensitive(policy.DeletesRemotely, r.base+" api")
	case methods == "PATCH" && strings.Contains(endpoint, "/git/refs/") &&
		strings.Contains(joined(r.args), "force=true"):
		r.markRisky(policy.ForcePush)
	case methods == "PATCH" && match.Any("*private=false* *visibility=public*", joined(r.args)):
		r.markRisky(policy.Publishes)
	case methods != "DELETE":
	case strings.Contains(endpoint, "/git/refs/"):
		r.markRisky(policy.ForcePush)
	case match.Any("repos/* orgs/* projects/*", endpoint) && strings.Count(endpoint, "/") <= 2,
		strings.Contains(endpoint, "/releases/"):
		r.markRisky(policy.Destroys)
	default:
		r.markSensitive(policy.DeletesRemotely, r.base+" api")
	}
	r.limit(policy.OpenEnded)
}

// onlyReadsAPI reports whether a raw request changes nothing. A field makes it a POST, unless the method is given.
func onlyReadsAPI(parsed arguments, methods, endpoint string) bool {
	const fieldOptions = "-f -F --field --raw-field"
	fields := joined(parsed.values(fieldOptions))
	switch {
	case !parsed.only("-X --method -q --jq -H --header -i --include --paginate --slurp " + fieldOptions):
		return false
	case endpoint == "graphql":
		return strings.Contains(fields, "query=") && !strings.ContainsAny(fields, "@`") &&
			!strings.Contains(fields, "mutation") &&
			!slices.ContainsFunc(parsed.values(fieldOptions), isUnknown)
	}
	return methods == "GET" || methods == "" && !parsed.has(fieldOptions)
}

// onlyComments reports whether a raw request just adds a comment. That is the only way to reply to a review with gh.
func onlyComments(args []shell.Word, methods, endpoint string) bool {
	const options = "-X --method -q --jq -f --raw-field -F --field"
	parsed := parse(programs.Syntax{Text: options}, args)
	if methods != "" && methods != "POST" || len(parsed.operands) != 2 || !parsed.only(options+" --silent") {
		return false
	}
	// With -F, "body=@.env" sends a file.
	maySendFile := func(field shell.Word) bool { return field.Unknown || strings.Contains(field.Text, "=@") }
	if slices.ContainsFunc(parsed.values("-F --field"), maySendFile) {
		return false
	}
	if !match.MadeOf(endpoint, "/._-{}") || strings.Contains(endpoint, "..") {
		return false
	}
	threads := []string{"issues/*/comments", "pulls/*/comments", "pulls/*/comments/*/replies"}
	return slices.ContainsFunc(threads, func(thread string) bool {
		matched, _ := path.Match("repos/*/*/"+thread, endpoint) // The patterns are well formed.
		return matched
	})
}
