package api

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// MaxRequest is the most bytes in a request, a line's ending included.
const MaxRequest = 1 << 20

var byteOrderMark = []byte("\uFEFF")

// Batch writes a line of answer for each line of request, in order, until the input ends or ctx is cancelled. Blank
// lines are skipped, and a bad request gets an answer with an error. The answers so far are written out whenever it
// waits for input, so a program may ask and wait.
//
// Whenever input has come, the service moves to the store's current generation. If it cannot, it calls warn, once
// for each failure, and answers as before.
//
// After a cancellation one read of in may still be pending.
func (s *Service) Batch(ctx context.Context, in io.Reader, out io.Writer, warn func(error)) error {
	answers := bufio.NewWriterSize(out, 1<<16)
	encoder := json.NewEncoder(answers)
	encoder.SetEscapeHTML(false)
	var failure error
	refresh := func() {
		before := failure
		if failure = s.Refresh(); failure != nil && (before == nil || before.Error() != failure.Error()) {
			warn(failure)
		}
	}
	lines := bufio.NewReaderSize(&flushingReader{ctx: ctx, in: in, flush: answers.Flush, arrived: refresh}, MaxRequest)
	for ctx.Err() == nil {
		line, tooLong, err := readLine(lines)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, byteOrderMark))
		if tooLong || len(line) > 0 {
			if err := encoder.Encode(s.Current().answerLine(ctx, line, tooLong)); err != nil {
				return err
			}
		}
		if err != nil {
			return answers.Flush()
		}
	}
	return errors.Join(ctx.Err(), answers.Flush())
}

func (s *Snapshot) answerLine(ctx context.Context, line []byte, tooLong bool) Answer {
	if tooLong {
		return s.refuse(Request{}, badRequest("the line is longer than %d bytes; write one request on each line", MaxRequest))
	}
	return s.AnswerText(ctx, line, 0)
}

// readLine returns the next line, or skips it if it does not fit the reader's buffer.
func readLine(lines *bufio.Reader) (line []byte, tooLong bool, err error) {
	for line, err = lines.ReadSlice('\n'); errors.Is(err, bufio.ErrBufferFull); line, err = lines.ReadSlice('\n') {
		tooLong = true
	}
	return line, tooLong, err
}

// flushingReader flushes the output before each read, since that may block, and stops waiting once ctx is cancelled.
type flushingReader struct {
	ctx   context.Context //nolint:containedctx // Read has no parameter for it
	in    io.Reader
	flush func() error
	// arrived is called after each read that gives something.
	arrived func()
}

func (r *flushingReader) Read(buffer []byte) (int, error) {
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
		if read.count > 0 {
			r.arrived()
		}
		if read.err != nil && !errors.Is(read.err, io.EOF) {
			return read.count, fmt.Errorf("reading requests: %w", read.err)
		}
		return read.count, read.err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
