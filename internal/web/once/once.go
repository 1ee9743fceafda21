// Package once makes a form act once, however often it is sent.
//
// On a second click a browser hangs up on the first request and sends the same form again. So every form is drawn
// with a random id, the first request with it runs to its end, and any copy gets that request's result.
//
// Results can hold session cookies, so they stay in this process's memory, and not for long.
package once

import (
	"crypto/sha256"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

const (
	// Field is the name of the hidden field that holds a form's id.
	Field = "once"

	lifetime    = time.Minute
	mostResults = 2048
)

// Key names a submission. Its parts must include the whole form, and whoever sent it.
func Key(parts ...string) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return string(digest[:])
}

// Memory holds the latest results, each for a minute. It is safe for concurrent use.
type Memory[T any] struct {
	running singleflight.Group
	results *lru.Cache[string, entry[T]]
}

type entry[T any] struct {
	result T
	expiry *time.Timer
}

// NewMemory returns an empty Memory. It bounds the number of results; the caller bounds the size of each.
func NewMemory[T any]() *Memory[T] {
	// Only a size below 1 is an error.
	results, _ := lru.NewWithEvict(mostResults, func(_ string, e entry[T]) { e.expiry.Stop() })
	return &Memory[T]{results: results}
}

// Do returns the result that is kept under key, or that of the call that is running for it, or else runs act. To have
// its result kept, act calls Keep.
func (m *Memory[T]) Do(key string, act func() T) T {
	result, _, _ := m.running.Do(key, func() (any, error) {
		if kept, found := m.results.Peek(key); found {
			return kept.result, nil
		}
		return act(), nil
	})
	return result.(T)
}

// Keep stores a result, unless the key has one. If the memory is full, the oldest result goes.
func (m *Memory[T]) Keep(key string, result T) {
	expiry := time.AfterFunc(lifetime, func() { m.results.Remove(key) })
	if present, _ := m.results.ContainsOrAdd(key, entry[T]{result, expiry}); present {
		expiry.Stop()
	}
}
