package home

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
)

// DefaultOwner is the owner that is meant when several exist and none is named.
const DefaultOwner = "default"

// Owner is somebody who may ask.
type Owner struct {
	ID, Label  string
	Credential Credential
	approval.Ties
	// TokenDigests stand for the tokens that ask as this owner.
	TokenDigests []string
	// Damage is why the credential cannot be read. Only Listed returns such an owner.
	Damage error
}

// Identity is how requests name the owner.
func (o Owner) Identity() approval.Owner {
	sum := sha256.Sum256(append([]byte("proceed-mcp owner key\n"), o.Credential[:]...))
	return approval.Owner{ID: o.ID, Key: hex.EncodeToString(sum[:8])}
}

func tokenName(id string) string { return "owner." + id + ".token" }

// Owner returns one owner. An empty id picks the only one, or else DefaultOwner.
func (h *Home) Owner(id string) (Owner, error) {
	owners, err := h.readOwners(func(c *config) ([]listedOwner, error) {
		i, err := h.pick(c, id)
		if err != nil {
			return nil, err
		}
		return c.Owners[i : i+1], nil
	})
	if err != nil {
		return Owner{}, err
	}
	return owners[0], owners[0].Damage
}

// Owners returns every owner, in the order of their adding, or the first credential that cannot be read.
func (h *Home) Owners() ([]Owner, error) {
	owners, err := h.Listed()
	for _, owner := range owners {
		if owner.Damage != nil {
			return nil, owner.Damage
		}
	}
	return owners, err
}

// Listed is Owners for a caller that can go on without some credentials.
// An owner whose credential cannot be read has Damage set.
func (h *Home) Listed() ([]Owner, error) {
	return h.readOwners(func(c *config) ([]listedOwner, error) { return c.Owners, nil })
}

// OwnerIDs names every owner, in the order of their adding. It reads no credential.
func (h *Home) OwnerIDs() ([]string, error) {
	c, err := h.readConfig()
	if err != nil {
		return nil, err
	}
	return c.ownerIDs(), nil
}

// readOwners takes no lock. A credential is written before its owner is listed and deleted after it is unlisted,
// so one that is missing means that the list has just changed, unless it stays missing.
func (h *Home) readOwners(choose func(*config) ([]listedOwner, error)) ([]Owner, error) {
	const attempts = 5
reread:
	for attempt := 1; ; attempt++ {
		c, err := h.readConfig()
		if err != nil {
			return nil, err
		}
		chosen, err := choose(c)
		if err != nil {
			return nil, err
		}
		var owners []Owner
		for _, listed := range chosen {
			credential, err := h.readCredential(tokenName(listed.ID))
			if errors.Is(err, fs.ErrNotExist) && attempt < attempts {
				continue reread
			}
			damage := h.credentialFailure(tokenName(listed.ID), err,
				"run `proceed-mcp owner remove "+listed.ID+"` and add that owner again")
			owners = append(owners, Owner{
				ID: listed.ID, Label: listed.Label, Credential: credential, Ties: listed.Ties,
				TokenDigests: listed.TokenDigests, Damage: damage,
			})
		}
		return owners, nil
	}
}

func (h *Home) pick(c *config, id string) (int, error) {
	if id == "" && len(c.Owners) == 1 {
		return 0, nil
	}
	wanted := cmp.Or(id, DefaultOwner)
	if err := validateOwnerID(wanted); err != nil {
		return 0, err
	}
	if i := c.find(wanted); i >= 0 {
		return i, nil
	}
	if len(c.Owners) == 0 {
		return 0, fault.New(fault.AuthRequired,
			"%s has no owners; a person must add one with `proceed-mcp owner add %s`", h.Dir, wanted)
	}
	known := strings.Join(c.ownerIDs(), ", ")
	if id == "" {
		return 0, fault.New(fault.InvalidArgument,
			"%s has several owners (%s); a person must choose one with --owner", h.Dir, known)
	}
	return 0, fault.New(fault.AuthRequired, "%s has no owner %s; "+
		"a person must choose one that it has (%s), or add it with `proceed-mcp owner add %[2]s`", h.Dir, id, known)
}

// AddOwner makes an owner with a new credential. An empty label stands for the id.
func (h *Home) AddOwner(id, label string) error { return h.AddTiedOwner(id, label, approval.Ties{}) }

// AddTiedOwner is AddOwner for one that has a person or approvers.
func (h *Home) AddTiedOwner(id, label string, ties approval.Ties) error {
	// Only here: a folder that has such an owner already keeps opening.
	if id == approval.BrokerOwner.ID {
		return fault.New(fault.InvalidArgument, "%s is the name on the broker's own questions; choose another id", id)
	}
	added := listedOwner{ID: id, Label: cmp.Or(label, id), Ties: ties}
	if err := added.validate(); err != nil {
		return err
	}
	return h.edit(func(c *config, credentials journal.Folder) error {
		if c.find(id) >= 0 {
			return fault.New(fault.InvalidArgument,
				"owner %s already exists; choose another id, or see `proceed-mcp owner list`", id)
		}
		if err := newCredential().save(credentials, tokenName(id)); err != nil {
			return err
		}
		c.Owners = append(c.Owners, added)
		return h.saveConfig(c)
	})
}

// ChangeOwner edits an owner's label and ties. Its credential stays.
func (h *Home) ChangeOwner(id string, change func(label *string, ties *approval.Ties)) error {
	return h.editOwner(id, func(c *config, i int, _ journal.Folder) error {
		owner := &c.Owners[i]
		change(&owner.Label, &owner.Ties)
		if err := owner.validate(); err != nil {
			return err
		}
		return h.saveConfig(c)
	})
}

// editOwner is edit for the owner at index i.
func (h *Home) editOwner(id string, change func(c *config, i int, credentials journal.Folder) error) error {
	if err := validateOwnerID(id); err != nil {
		return err
	}
	return h.edit(func(c *config, credentials journal.Folder) error {
		i := c.find(id)
		if i < 0 {
			return fault.New(fault.InvalidArgument, "there is no owner %s; see `proceed-mcp owner list`", id)
		}
		return change(c, i, credentials)
	})
}

// RemoveOwner unlists an owner and deletes its credential.
func (h *Home) RemoveOwner(id string) error {
	return h.editOwner(id, func(c *config, i int, credentials journal.Folder) error {
		c.Owners = slices.Delete(c.Owners, i, i+1)
		if err := h.saveConfig(c); err != nil {
			return err
		}
		// The list alone decides who may ask, so a file that stays behind opens nothing.
		_ = credentials.Remove(tokenName(id))
		return nil
	})
}

// edit runs change while no other command edits the folder.
func (h *Home) edit(change func(c *config, credentials journal.Folder) error) error {
	if err := cmp.Or(h.RefuseExported(), checkMine(h.Dir)); err != nil {
		return failure(err)
	}
	lock, err := lockEdits(h.Dir)
	if err != nil {
		return err
	}
	defer lock.Release()
	c, err := h.readConfig()
	if err != nil {
		return err
	}
	return failure(change(c, journal.OSFolder(h.path(credentialsName))))
}

func (h *Home) saveConfig(c *config) error {
	text, err := ReadPrivate(h.path(ConfigName))
	if err == nil {
		text, err = c.encodeOver(text)
	}
	if err != nil {
		return err
	}
	return journal.Replace(h.Folder(), ConfigName, journal.Bytes(text))
}
