// Package oauth signs a person in to remote MCP servers, and shares the tokens between the processes that call them.
package oauth

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
)

// record is one saved login. The zero value stands for none.
type record struct {
	// ID changes with each login, and not with a renewal.
	ID           string `json:"id"`
	AccessToken  string `json:"access_token,omitzero"`
	RefreshToken string `json:"refresh_token,omitzero"`
	// RenewAt is zero if the access token has no known end.
	RenewAt approval.Instant `json:"renew_at,omitzero"`

	Issuer    string           `json:"issuer"`
	TokenURL  string           `json:"token_url"`
	AuthStyle oauth2.AuthStyle `json:"auth_style"`
	Resource  string           `json:"resource"`
	Scopes    []string         `json:"scopes"`
	Client    Client           `json:"client"`
	// Registered means that the login registered Client itself, where otherwise the person named it.
	Registered bool `json:"registered,omitzero"`
	// AcceptsMetadata means that the person has accepted a flaw in the issuer's metadata.
	AcceptsMetadata bool `json:"accepts_metadata,omitzero"`
}

// Client is how an authorization server knows this program.
type Client struct {
	ID     string `json:"id"`
	Secret string `json:"secret,omitzero"`
	// Port is the one in the client's registered address, or 0 if any will do.
	Port uint16 `json:"port,omitzero"`
	// Machine means that the client signs in as itself, with no person and no browser.
	Machine bool `json:"machine,omitzero"`
}

// store is the saved login for exactly one address, so that no other server can get its tokens.
type store struct{ home.LoginFile }

func storeFor(stateDir string, address *url.URL) store {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	host := strings.TrimSuffix(strings.ToLower(address.Host), usualPort)
	spelled := address.Scheme + "://" + host + cmp.Or(address.EscapedPath(), "/") + "?" + address.RawQuery
	return store{home.Login(stateDir, approval.Digest(spelled))}
}

// load takes a damaged file for no login, which the next login replaces.
func (s store) load() (record, error) {
	var saved record
	text, err := s.Read()
	if err != nil || json.Unmarshal(text, &saved) != nil {
		return record{}, err
	}
	return saved, nil
}

// save needs the lock.
func (s store) save(saved record) error {
	text, err := json.Marshal(saved)
	if err != nil {
		return fault.New(fault.InvalidArgument,
			"the login cannot be saved, because a token or the client's secret is not text")
	}
	return s.Write(text)
}

// locked runs change while no other process can.
func (s store) locked(change func() error) error {
	lock, err := s.Lock()
	if err != nil {
		return err
	}
	defer lock.Release()
	return change()
}

func (s store) exists() bool {
	_, err := os.Lstat(s.Path())
	return !os.IsNotExist(err)
}

// SignedIn reports whether a login is saved for a server.
func SignedIn(stateDir string, address *url.URL) bool { return storeFor(stateDir, address).exists() }

// SignOut forgets the login for a server. It waits for a renewal, which would otherwise save the login again.
func SignOut(stateDir string, address *url.URL) error {
	saved := storeFor(stateDir, address)
	return saved.locked(saved.Remove)
}
