package link

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"net"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"proceed-mcp/wire/backlog"
)

// maxFrameBytes leaves room for the largest question or page of requests, with every byte escaped.
const maxFrameBytes = 16 << 20

const (
	lengthBytes     = 4
	usualFrameBytes = 1024

	// A peer that takes no chunk for stallTimeout has stopped reading, and is dropped.
	chunkBytes   = 256 << 10
	stallTimeout = 10 * time.Second
)

// Conn carries messages of type In one way and Out the other.
// Sending never blocks, and messages that queue up share a write.
type Conn[In, Out any] struct {
	socket net.Conn
	reader *bufio.Reader

	backlog backlog.Writer
}

func newConn[In, Out any](socket net.Conn) *Conn[In, Out] {
	conn := &Conn[In, Out]{socket: socket, reader: bufio.NewReader(socket)}
	// The backlog needs no limit of its own: AwaitRoom and stallTimeout bound it.
	conn.backlog = backlog.Writer{Queue: backlog.New(math.MaxInt, conn.write)}
	return conn
}

// NextSize waits for the next message, and returns its size without reading it.
func (c *Conn[In, Out]) NextSize() (int, error) {
	length, err := c.reader.Peek(lengthBytes)
	if err != nil {
		return 0, err
	}
	size := binary.BigEndian.Uint32(length)
	if size > maxFrameBytes {
		return 0, fmt.Errorf("a message of %d bytes is over the limit of %d", size, maxFrameBytes)
	}
	return int(size), nil
}

// Receive reads the next message. One goroutine at a time may call it.
func (c *Conn[In, Out]) Receive() (*In, error) {
	size, err := c.NextSize()
	if err != nil {
		return nil, err
	}
	frame := make([]byte, lengthBytes+size)
	if _, err := io.ReadFull(c.reader, frame); err != nil {
		return nil, err
	}
	message := new(In)
	return message, json.Unmarshal(frame[lengthBytes:], message)
}

// Send queues a message. A failure closes the connection, which Receive then reports.
func (c *Conn[In, Out]) Send(message *Out) {
	frame := bytes.NewBuffer(make([]byte, lengthBytes, usualFrameBytes))
	if err := json.MarshalWrite(frame, message); err != nil {
		c.Close()
		return
	}
	binary.BigEndian.PutUint32(frame.Bytes(), uint32(frame.Len()-lengthBytes))
	_, _ = c.backlog.Write(frame.Bytes())
}

func (c *Conn[In, Out]) write(data []byte) error {
	for chunk := range slices.Chunk(data, chunkBytes) {
		_ = c.socket.SetWriteDeadline(time.Now().Add(stallTimeout)) // the write reports a closed socket
		if _, err := c.socket.Write(chunk); err != nil {
			c.Close()
			return err
		}
	}
	return nil
}

// AwaitRoom returns once the backlog is small. Called before each Receive, it keeps a peer
// that sends without reading from growing the backlog.
func (c *Conn[In, Out]) AwaitRoom() { c.backlog.AwaitAtMost(chunkBytes) }

// Finish writes what is queued, for at most timeout, and then closes.
func (c *Conn[In, Out]) Finish(timeout time.Duration) {
	c.backlog.Flush(timeout)
	c.Close()
}

// Close drops the connection without waiting for the peer.
func (c *Conn[In, Out]) Close() {
	socket := c.socket
	// A TLS close would first write an alert, which blocks on a peer that does not read.
	for secured, ok := socket.(*tls.Conn); ok; secured, ok = socket.(*tls.Conn) {
		socket = secured.NetConn()
	}
	_ = socket.Close() // closing twice is harmless
}
