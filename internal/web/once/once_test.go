package once

import (
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
)

func TestCopiesShareOneResultUntilItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory, runs := NewMemory[int](), 0
		send := func() int {
			return memory.Do("form", func() int {
				time.Sleep(time.Second)
				runs++
				memory.Keep("form", runs)
				return runs
			})
		}
		var copies sync.WaitGroup
		for range 5 {
			copies.Go(func() { check.Equal(t, "a copy at the same time", send(), 1) })
		}
		copies.Wait()
		check.Equal(t, "a later copy", send(), 1)
		time.Sleep(lifetime + time.Second)
		check.Equal(t, "results held", memory.results.Len(), 0)
		check.Equal(t, "after the lifetime", send(), 2)
	})
}

func TestAFloodDoesNotGrowTheMemory(t *testing.T) {
	memory := NewMemory[int]()
	for n := range 10 * mostResults {
		memory.Keep(strconv.Itoa(n), n)
	}
	check.Equal(t, "results held", memory.results.Len(), mostResults)
}

func TestKeysKeepTheirPartsApart(t *testing.T) {
	check.Equal(t, "the same key", Key("a b", "c") == Key("a", "b c"), false)
}
