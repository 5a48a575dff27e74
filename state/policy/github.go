package policy

import (
	"slices"
	"strings"
)

// github judges the filters and the raw API requests of gh and glab.
func (r *programRun) github(parsed arguments) {
	r.act.Strays = r.act.Strays || slices.ContainsFunc(parsed.values("-q --jq"), func(w Word) bool { return !jqOnlyPrints(w.Text) })
	if parsed.operand(0) != "api" {
		// "api" may still be the subcommand, after an option that the table lacks.
		r.act.Open = r.act.Open || slices.Contains(texts(r.subcommand(parsed)), "api")
		return
	}
	methods := strings.ToUpper(joined(parsed.values("-X --method")))
	endpoint := strings.Trim(parsed.operand(1), "/")
	switch {
	case (methods == "" || methods == "GET") && parsed.only("-X --method -q --jq --paginate --slurp") && len(parsed.operands) == 2 && endpoint != "graphql":
		r.name += " --method GET"
		return
	case methods != "DELETE":
	case strings.Contains(endpoint, "/git/refs/"):
		r.markRisky(forcePush)
	case matchesAny("repos/* orgs/* projects/*", endpoint) && strings.Count(endpoint, "/") <= 2, strings.Contains(endpoint, "/releases/"):
		r.markRisky(destroys)
	}
	r.act.Open = true
}
