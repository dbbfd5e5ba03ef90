package binenc_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/ansdb/ansdb/internal/text/binenc"
)

var record = binenc.Writer{}.Byte(7).Bool(true).Bool(false).Uint(300).Int(-2).Int(math.MinInt64).Fixed([]byte{8, 9}).Bytes(nil).Text("é")

func read(r *binenc.Reader) string {
	return fmt.Sprintf("%d %t %t %d %d %d %d %d %s", r.Byte(), r.Bool(), r.Bool(), r.Uint(), r.Int(), r.Int(), r.Fixed(2), r.Bytes(), r.Text())
}

func TestLayoutAndRoundTrip(t *testing.T) {
	if got := fmt.Sprintf("%x", []byte(record)); got != "070100"+"ac02"+"03"+"ffffffffffffffffff01"+"0809"+"00"+"02c3a9" {
		t.Errorf("the record is %s", got)
	}
	r := binenc.NewReader([]byte(string(record) + "rest"))
	if got := read(&r); got != "7 true false 300 -2 -9223372036854775808 [8 9] [] é" {
		t.Errorf("it reads as %s", got)
	}
	if !r.More() || string(r.Rest()) != "rest" || r.More() || r.Err() != nil {
		t.Errorf("the rest is wrong: %v", r.Err())
	}
}

func TestEveryCutIsMalformed(t *testing.T) {
	for n := range record {
		r := binenc.NewReader(record[:n])
		if read(&r); !errors.Is(r.Err(), binenc.ErrMalformed) || r.More() {
			t.Errorf("cut to %d bytes: %v", n, r.Err())
		}
	}
}

func TestLenIsSafeToAllocateBy(t *testing.T) {
	for _, claimed := range []uint64{2, math.MaxUint64} {
		if r := binenc.NewReader(binenc.Writer{}.Uint(claimed).Byte(1)); r.Len() != 0 || r.Byte() != 0 || r.Err() == nil {
			t.Errorf("a length of %d was believed", claimed)
		}
	}
}
