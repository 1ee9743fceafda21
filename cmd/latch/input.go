package main

import (
	"context"
	"io"
	"os"
)

// A signal only cancels the context, which a call that waits on a terminal or a pipe never sees. These helpers leave
// such a call behind, to end with the process.

// unlessStopped returns what wait does or, if ctx ends first, why it ended.
func unlessStopped[T any](ctx context.Context, wait func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = wait()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// openInput opens a file, or standard input for "-". Opening a named pipe waits for its writer.
func openInput(ctx context.Context, name string) (*os.File, error) {
	if name == "-" {
		return os.Stdin, nil
	}
	return unlessStopped(ctx, func() (*os.File, error) { return os.Open(name) })
}

// untilStopped returns a reader of input that fails once ctx ends.
func untilStopped(ctx context.Context, input io.Reader) io.ReadCloser {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })
	go func() {
		_, err := io.Copy(writer, input)
		writer.CloseWithError(err)
	}()
	return reader
}
