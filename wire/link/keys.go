package link

import (
	"crypto/ecdsa"
	"crypto/elliptic"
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

// key is on P-256, whose tables are built in. A new process takes over a millisecond to compute those of Ed25519.
func (s *Secret) key(side string) (*ecdsa.PrivateKey, error) {
	scalar := s.derive("p256/" + side)
	scalar[0] &= 0x7f // keeps it below the curve's order
	return ecdsa.ParseRawPrivateKey(elliptic.P256(), scalar[:])
}

// tlsConfig proves that this side holds the secret, and accepts only a peer that does too.
func (s *Secret) tlsConfig(side, peerSide string) (*tls.Config, error) {
	peer, err := s.key(peerSide)
	if err != nil {
		return nil, err
	}
	config := pinningConfig(pinOf(peer.Public()))
	config.ClientAuth = tls.RequireAnyClientCert
	config.Certificates, err = s.certificates(side)
	return config, err
}

// provingConfig proves that this side holds the secret, and asks nothing of the peer.
func (s *Secret) provingConfig(side string) (config *tls.Config, err error) {
	config = baseConfig()
	config.Certificates, err = s.certificates(side)
	return config, err
}

// pinningConfig accepts only the peer with this key. No authority takes part.
func pinningConfig(pin string) *tls.Config {
	config := baseConfig()
	config.InsecureSkipVerify = true
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if pinOf(state.PeerCertificates[0].PublicKey) != pin {
			return errors.New("the peer does not hold the credential")
		}
		return nil
	}
	return config
}

func baseConfig() *tls.Config {
	return &tls.Config{
		MinVersion:                  tls.VersionTLS13,
		CurvePreferences:            []tls.CurveID{tls.CurveP256}, // the faster one, with its tables
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,
	}
}

func (s *Secret) certificates(side string) ([]tls.Certificate, error) {
	key, err := s.key(side)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}, err
}
