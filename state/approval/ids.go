package approval

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"proceed-mcp/state/fault"
)

// RequestPrefix starts the text of an ID.
const RequestPrefix = "req_"

const (
	handlePrefix     = "hdl_"
	decisionPrefix   = "dec_"
	capabilityPrefix = "cap_"

	idBytes         = 16
	capabilityBytes = 32
)

// ID names a request. Its text is "req_" and 32 hex digits.
type ID [idBytes]byte

// IDFor derives a request's id, so that one index finds a request by id and by handle,
// and one owner's handles say nothing about another's.
func IDFor(owner Owner, handle string) ID {
	sum := sha256.Sum256([]byte(owner.Key + "/" + handle))
	return ID(sum[:idBytes])
}

// ParseID reads the text of an id.
func ParseID(text string) (ID, error) {
	var id ID
	err := id.UnmarshalText([]byte(text))
	return id, err
}

func (id ID) String() string { return RequestPrefix + hex.EncodeToString(id[:]) }

// AppendText implements encoding.TextAppender.
func (id ID) AppendText(text []byte) ([]byte, error) {
	return hex.AppendEncode(append(text, RequestPrefix...), id[:]), nil
}

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return id.AppendText(nil) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) error {
	if err := checkToken("request_id", string(text), RequestPrefix, idBytes); err != nil {
		return err
	}
	_, err := hex.Decode(id[:], text[len(RequestPrefix):])
	return err
}

// Ticket is what a caller holds to create, rejoin and read one request.
type Ticket struct {
	Handle     string `json:"handle"`
	Capability string `json:"capability"`
}

// NewTicket makes a random ticket.
func NewTicket() Ticket {
	return Ticket{Handle: handlePrefix + RandomHex(idBytes), Capability: capabilityPrefix + RandomHex(capabilityBytes)}
}

// TicketFrom makes the ticket that two secret digests stand for.
func TicketFrom(handle, capability [sha256.Size]byte) Ticket {
	return Ticket{
		Handle:     handlePrefix + hex.EncodeToString(handle[:idBytes]),
		Capability: capabilityPrefix + hex.EncodeToString(capability[:]),
	}
}

// Validate checks the form of both parts.
func (t Ticket) Validate() error {
	if err := checkToken("request_handle", t.Handle, handlePrefix, idBytes); err != nil {
		return err
	}
	return ValidateCapability(t.Capability)
}

// ValidateCapability checks the form of a capability.
func ValidateCapability(text string) error {
	return checkToken("request_capability", text, capabilityPrefix, capabilityBytes)
}

// ValidateDecisionID checks the form of a decision id.
func ValidateDecisionID(text string) error {
	return checkToken("decision_id", text, decisionPrefix, idBytes)
}

// RandomHex returns size random bytes in hex.
func RandomHex(size int) string {
	raw := make([]byte, size)
	rand.Read(raw)
	return hex.EncodeToString(raw)
}

// Digest is the only form in which a capability or a pairing code is stored.
func Digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func checkToken(field, text, prefix string, size int) error {
	digits, ok := strings.CutPrefix(text, prefix)
	if !ok || len(digits) != 2*size || !isHex(digits) {
		return fault.New(fault.InvalidArgument, "%s must be %s followed by %d lowercase hex digits",
			field, prefix, 2*size)
	}
	return nil
}

func isHex(text string) bool { return strings.TrimLeft(text, "0123456789abcdef") == "" }

func containsCapability(text string) bool {
	for {
		_, rest, found := strings.Cut(text, capabilityPrefix)
		if !found || len(rest) < 2*capabilityBytes {
			return false
		}
		if isHex(rest[:2*capabilityBytes]) {
			return true
		}
		text = rest
	}
}
