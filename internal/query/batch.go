package query

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// maxLine is the most bytes in a line of a batch, its ending included.
const maxLine = 1 << 20

var byteOrderMark = []byte("\uFEFF")

// Batch writes a line of answer for each line of request, in order, until the input ends or ctx is cancelled. Blank
// lines are skipped, and a bad request gets an answer with an error. The answers so far are written out whenever it
// waits for input, so a program may ask and wait.
//
// After a cancellation one read of in may still be pending.
func (s *Service) Batch(ctx context.Context, in io.Reader, out io.Writer) error {
	answers := bufio.NewWriterSize(out, 1<<16)
	encoder := json.NewEncoder(answers)
	encoder.SetEscapeHTML(false)
	lines := bufio.NewReaderSize(&patientReader{ctx: ctx, in: in, flush: answers.Flush}, maxLine)
	for ctx.Err() == nil {
		line, tooLong, err := readLine(lines)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, byteOrderMark))
		if tooLong || len(line) > 0 {
			if err := encoder.Encode(s.answerLine(line, tooLong)); err != nil {
				return err
			}
		}
		if err != nil {
			return answers.Flush()
		}
	}
	return errors.Join(ctx.Err(), answers.Flush())
}

func (s *Service) answerLine(line []byte, tooLong bool) Answer {
	if tooLong {
		return s.Refuse(Request{}, badRequest("the line is longer than %d bytes; write one request on each line", maxLine))
	}
	request, err := Decode(line)
	if err != nil {
		return s.Refuse(request, err)
	}
	return s.Answer(request)
}

// readLine returns the next line, or skips it if it does not fit the reader's buffer.
func readLine(lines *bufio.Reader) (line []byte, tooLong bool, err error) {
	for line, err = lines.ReadSlice('\n'); errors.Is(err, bufio.ErrBufferFull); line, err = lines.ReadSlice('\n') {
		tooLong = true
	}
	return line, tooLong, err
}

// patientReader flushes the output before each read, since that may block, and stops waiting once ctx is cancelled.
type patientReader struct {
	ctx   context.Context //nolint:containedctx // Read has no parameter for it
	in    io.Reader
	flush func() error
}

func (r *patientReader) Read(buffer []byte) (int, error) {
	if err := r.flush(); err != nil {
		return 0, err
	}
	type result struct {
		count int
		err   error
	}
	// A cancelled read goes on writing to buffer, which Batch never looks at again.
	done := make(chan result, 1)
	go func() {
		count, err := r.in.Read(buffer)
		done <- result{count, err}
	}()
	select {
	case read := <-done:
		if read.err != nil && !errors.Is(read.err, io.EOF) {
			return read.count, fmt.Errorf("reading requests: %w", read.err)
		}
		return read.count, read.err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
