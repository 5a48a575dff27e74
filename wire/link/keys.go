package link

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"math/big"
)

// Secret is a credential's bytes. It never crosses the wire.
type Secret [32]byte

func (s *Secret) derive(purpose string) [sha256.Size]byte {
	mac := hmac.New(sha256.New, s[:])
	mac.Write([]byte("proceed-link/" + purpose))
	return [sha256.Size]byte(mac.Sum(nil))
}

// hint lets the broker tell a client that its credential is wrong; TLS alone could not tell that
// from an impostor. It proves nothing and reveals nothing.
func (s *Secret) hint() string {
	sum := s.derive("hint")
	return hex.EncodeToString(sum[:8])
}

// Each side has its own key, so that a client's proof cannot be reflected back at it.
const (
	clientSide = "client"
	brokerSide = "broker"
)

func (s *Secret) key(side string) ed25519.PrivateKey {
	seed := s.derive(side)
	return ed25519.NewKeyFromSeed(seed[:])
}

// tlsConfig proves that this side holds the secret, and accepts only a peer that does too.
func (s *Secret) tlsConfig(side, peerSide string) (*tls.Config, error) {
	own, peer := s.key(side), s.key(peerSide).Public()
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, own.Public(), own)
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: own}},
		ClientAuth:   tls.RequireAnyClientCert,
		// No authority takes part: VerifyConnection pins the peer's key instead.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if key, ok := state.PeerCertificates[0].PublicKey.(ed25519.PublicKey); !ok || !key.Equal(peer) {
				return errors.New("the peer does not hold the credential")
			}
			return nil
		},
		CurvePreferences:            []tls.CurveID{tls.X25519},
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,
	}, nil
}
