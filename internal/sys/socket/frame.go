// Package socket carries requests and replies between the processes that share
// a store, over a Unix socket that only their user can reach.
//
// Each side first sends "ansdb" and one byte, the highest protocol version that
// it speaks; both then use the lower. After that the client sends a frame and
// the owner answers with one: a big-endian u32 length and that many bytes.
package socket

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
)

const (
	greeting = "ansdb"
	// version 1 is the only one, and every release keeps speaking it.
	version = 1
	// maxFrame leaves room for the largest batch with the largest headers.
	maxFrame = 512 << 20
)

var errStranger = errors.New("the store's socket doesn't speak ansdb's protocol")

func greet(conn net.Conn) error {
	if _, err := conn.Write(append([]byte(greeting), version)); err != nil {
		return err
	}
	var theirs [len(greeting) + 1]byte
	if _, err := io.ReadFull(conn, theirs[:]); err != nil {
		return err
	}
	if string(theirs[:len(greeting)]) != greeting || theirs[len(greeting)] < version {
		return errStranger
	}
	return nil
}

func writeFrame(conn net.Conn, payload []byte) error {
	frame := net.Buffers{binary.BigEndian.AppendUint32(nil, uint32(len(payload))), payload}
	_, err := frame.WriteTo(conn)
	return err
}

func readFrame(r io.Reader) ([]byte, error) {
	var size [4]byte
	if _, err := io.ReadFull(r, size[:]); err != nil {
		return nil, err
	}
	n := binary.BigEndian.Uint32(size[:])
	if n > maxFrame {
		return nil, fmt.Errorf("%w: a frame of %d bytes", errStranger, n)
	}
	payload := make([]byte, n)
	_, err := io.ReadFull(r, payload)
	return payload, err
}
