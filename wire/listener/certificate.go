package listener

import (
	"crypto/tls"
	"os"
	"sync"
	"time"
)

// certificateFiles follows a certificate through its renewals.
type certificateFiles struct {
	cert, key string

	mu       sync.Mutex
	loaded   *tls.Certificate
	modified time.Time
}

func (f *certificateFiles) load() error {
	info, err := os.Stat(f.cert)
	if err != nil || f.loaded != nil && info.ModTime().Equal(f.modified) {
		return err
	}
	pair, err := tls.LoadX509KeyPair(f.cert, f.key)
	if err == nil {
		f.loaded, f.modified = &pair, info.ModTime()
	}
	return err
}

func (f *certificateFiles) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	_ = f.load() // halfway through a renewal, the last pair serves
	return f.loaded, nil
}
