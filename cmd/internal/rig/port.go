package rig

import (
	"errors"
	"io"
	"math/rand/v2"
	"net"
)

// Below the range from which Linux, macOS and Windows pick ports by themselves.
const (
	firstPort = 20000
	portCount = 12000
)

// reservePort finds a TCP port that stays free while the broker is down. The system never hands it out, and other
// rigs, in any process, pass it over because this one holds the UDP port of the same number.
func reservePort() (int, io.Closer, error) {
	loopback := net.IPv4(127, 0, 0, 1)
	for range 100 {
		port := firstPort + rand.IntN(portCount)
		reservation, err := net.ListenUDP("udp4", &net.UDPAddr{IP: loopback, Port: port})
		if err != nil {
			continue
		}
		if portIsFree(&net.TCPAddr{IP: loopback, Port: port}) {
			return port, reservation, nil
		}
		_ = reservation.Close()
	}
	return 0, nil, errors.New("no free port on 127.0.0.1")
}

// portIsFree tries the port. A child being started meanwhile would hold a copy of the socket until its exec,
// so no launch may overlap.
func portIsFree(address *net.TCPAddr) bool {
	launching.Lock()
	defer launching.Unlock()
	listener, err := net.ListenTCP("tcp4", address)
	return err == nil && listener.Close() == nil
}
