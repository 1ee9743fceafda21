package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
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

// OpenInput opens a file, or standard input for "-". Opening a named pipe waits for its writer.
func OpenInput(ctx context.Context, name string) (*os.File, error) {
	if name == "-" {
		return os.Stdin, nil
	}
	return unlessStopped(ctx, func() (*os.File, error) { return os.Open(name) })
}

// UntilStopped returns a reader of input that fails once ctx ends.
func UntilStopped(ctx context.Context, input io.Reader) io.ReadCloser {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })
	go func() {
		_, err := io.Copy(writer, input)
		writer.CloseWithError(err)
	}()
	return reader
}

// AwaitPassword prompts twice at a terminal, and otherwise reads one line of at most maxBytes.
func AwaitPassword(ctx context.Context, maxBytes int64) (string, error) {
	// A prompt that is interrupted would leave the terminal with its echo off.
	terminal := int(os.Stdin.Fd())
	if state, err := term.GetState(terminal); err == nil {
		defer func() { _ = term.Restore(terminal, state) }()
	}
	return unlessStopped(ctx, func() (string, error) { return readPassword(maxBytes) })
}

func readPassword(maxBytes int64) (string, error) {
	terminal := int(os.Stdin.Fd())
	if !term.IsTerminal(terminal) {
		lines := bufio.NewScanner(io.LimitReader(os.Stdin, maxBytes))
		if !lines.Scan() {
			return "", errors.Join(errors.New("no password on standard input"), lines.Err())
		}
		return lines.Text(), nil
	}

	var typed [2]string
	for i, prompt := range []string{"Password: ", "Again: "} {
		fmt.Fprint(os.Stderr, prompt)
		line, err := term.ReadPassword(terminal)
		fmt.Fprintln(os.Stderr)
		if err != nil {
			return "", err
		}
		typed[i] = string(line)
	}
	if typed[0] != typed[1] {
		return "", errors.New("the two passwords differ")
	}
	return typed[0], nil
}
