// Package startstack grows the main goroutine's stack once, while it is nearly empty. Left to grow step by step,
// it is copied deep inside the libraries' initialisers, which is a twentieth of a hook's time.
//
// It must import nothing, so that it is initialised before they are.
package startstack

func init() { reserveFrame(false) } //nolint:gochecknoinits // main would be too late

// reserveFrame needs room for its frame on entry, and touches none of it.
//
//go:noinline
func reserveFrame(touch bool) {
	if touch {
		var frame [40 << 10]byte
		keep(frame[:])
	}
}

//go:noinline
func keep([]byte) {}
