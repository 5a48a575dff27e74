package home

import (
	"cmp"
	"path/filepath"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
)

const maxTokens = 1000

// Network is the part of config.json that opens the broker's second listener. The zero value opens none.
type Network struct {
	Listen      string `json:"listen,omitzero"`
	TLSCert     string `json:"tls_cert,omitzero"`
	TLSKey      string `json:"tls_key,omitzero"`
	BehindProxy bool   `json:"behind_proxy,omitzero"`
}

// Network returns the settings, with files taken from the state folder unless their paths are absolute.
func (h *Home) Network() (Network, error) {
	c, err := h.readConfig()
	if err != nil {
		return Network{}, err
	}
	network := c.Broker.Network
	for _, file := range []*string{&network.TLSCert, &network.TLSKey} {
		if *file != "" && !filepath.IsAbs(*file) {
			*file = h.path(*file)
		}
	}
	return network, nil
}

// AddToken stores the digest that mint returns for an owner. With rotate it ends the owner's other tokens.
func (h *Home) AddToken(id string, rotate bool, mint func(Owner) (digest string)) error {
	return h.edit(func(c *config, _ journal.Folder) error {
		owner, err := h.Owner(id)
		if err := cmp.Or(validateOwnerID(id), err); err != nil {
			return err
		}
		digests := &c.Owners[c.find(id)].TokenDigests
		if rotate {
			*digests = nil
		}
		if len(*digests) >= maxTokens {
			return fault.New(fault.InvalidArgument,
				"owner %s has %d tokens, which is the limit; end them with --rotate", id, maxTokens)
		}
		*digests = append(*digests, mint(owner))
		return h.saveConfig(c)
	})
}
