package rig

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
)

// These ports, and as many again after them, are below those that Linux, macOS and Windows pick by themselves.
const (
	firstPort = 20000
	portCount = 6000
)

// reservePort finds a port that stays free while the broker is down. The system never hands it out, and other
// rigs, in any process, pass it over because this one holds its twin.
func reservePort() (port int, twin io.Closer, err error) {
	for range 100 {
		port = firstPort + rand.IntN(portCount)
		if twin, err = listen(port + portCount); err != nil {
			continue
		}
		if err = tryPort(port); err == nil {
			return port, twin, nil
		}
		err = errors.Join(err, twin.Close())
	}
	return 0, nil, fmt.Errorf("no free port: %w", err)
}

// tryPort lets no launch overlap it, since the child would hold a copy of the socket until its exec.
func tryPort(port int) error {
	launching.Lock()
	defer launching.Unlock()
	listener, err := listen(port)
	if err != nil {
		return err
	}
	return listener.Close()
}

func listen(port int) (net.Listener, error) {
	return net.Listen("tcp4", fmt.Sprintf("127.0.0.1:%d", port))
}
