package policy

// Subject is what a rule is about, as rules.json has it: the key "command" with the value "go test".
type Subject struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}
