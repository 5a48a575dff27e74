package home

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

const (
	schemaVersion = 2
	maxOwnerID    = 64
)

type config struct {
	SchemaVersion int `json:"schema_version"`
	Telegram      struct {
		TokenEnv string `json:"token_env"`
	} `json:"telegram"`
	Broker struct {
		Port int `json:"port"`
		Network
	} `json:"broker"`
	Snapshots snapshotSettings `json:"snapshots,omitzero"`
	Owners    []listedOwner    `json:"owners"`
}

type listedOwner struct {
	ID    string `json:"owner_id"`
	Label string `json:"label"`
	approval.Ties
	TokenDigests []string `json:"tokens_sha256,omitempty"`
}

func newConfig(port int, owners ...listedOwner) *config {
	c := &config{SchemaVersion: schemaVersion, Owners: owners}
	c.Telegram.TokenEnv, c.Broker.Port = TokenEnv, port
	return c
}

func (c *config) find(id string) int {
	return slices.IndexFunc(c.Owners, func(owner listedOwner) bool { return owner.ID == id })
}

func (c *config) ownerIDs() (ids []string) {
	for _, owner := range c.Owners {
		ids = append(ids, owner.ID)
	}
	return ids
}

func (c *config) encode() []byte {
	text, err := json.Marshal(c, jsontext.WithIndent("  "))
	if err != nil {
		panic(err) // every text in it has been validated
	}
	return append(text, '\n')
}

func (h *Home) readConfig() (*config, error) {
	text, err := ReadPrivate(h.path(ConfigName))
	if err != nil {
		return nil, failure(err)
	}
	c, err := parseConfig(text)
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "%s is not valid: %v; a person must correct the file",
			h.path(ConfigName), err)
	}
	return c, nil
}

// parseConfig quotes no value in its errors, in case somebody pasted a secret into the file.
func parseConfig(text []byte) (*config, error) {
	// The line break ends a comment on the last line.
	if standard, err := hujson.Standardize(append(bytes.Clone(text), '\n')); err == nil {
		text = standard
	}
	var c config
	err := json.Unmarshal(text, &c, json.RejectUnknownMembers(true))
	if c.SchemaVersion > schemaVersion {
		return nil, fmt.Errorf("schema_version %d needs a newer proceed-mcp", c.SchemaVersion)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(text[:syntax.ByteOffset], []byte("\n")), syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		if errors.Is(err, json.ErrUnknownName) {
			return nil, fmt.Errorf("%q is not a setting", semantic.JSONPointer)
		}
		return nil, fmt.Errorf("the value at %q must be %s", semantic.JSONPointer, jsonShape(semantic.GoType))
	}
	if err != nil {
		return nil, err
	}
	return &c, c.validate()
}

func jsonShape(of reflect.Type) string {
	switch of.Kind() {
	case reflect.Int:
		return "a whole number, with no quotes or point"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "text in quotes"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}

func (c *config) validate() error {
	if c.SchemaVersion != schemaVersion {
		return fmt.Errorf("schema_version must be %d", schemaVersion)
	}
	if c.Telegram.TokenEnv != TokenEnv {
		return fmt.Errorf("telegram.token_env must be %q, the name of the variable that holds the token", TokenEnv)
	}
	if c.Broker.Port < 1 || c.Broker.Port > 65535 {
		return errors.New("the port must be 1 to 65535")
	}
	if err := c.Snapshots.validate(); err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, owner := range c.Owners {
		if err := owner.validate(); err != nil {
			return err
		}
		if seen[owner.ID] {
			return fmt.Errorf("owner %s is listed twice", owner.ID)
		}
		seen[owner.ID] = true
	}
	return nil
}

func (o listedOwner) validate() error {
	if err := validateOwnerID(o.ID); err != nil {
		return err
	}
	if o.Label == "" || approval.ValidateLabel(o.Label) != nil {
		return fault.New(fault.InvalidArgument,
			"an owner's label must be 1 to %d characters of UTF-8 text, with no capability in it", approval.MaxLabel)
	}
	return approval.ValidateNames(o.Names()...)
}

func validateOwnerID(id string) error {
	if id == "" || len(id) > maxOwnerID || strings.TrimLeft(id, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return fault.New(fault.InvalidArgument,
			"an owner's id must be 1 to %d of the characters a-z, 0-9, _ and -", maxOwnerID)
	}
	return nil
}
