package breach

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	cacheBytes    = 16 << 20
	cacheLifetime = 24 * time.Hour
	// entryOverhead covers an entry's list element and map slot.
	entryOverhead = 192
)

type cachedRange struct {
	hashes  hashRange
	expires time.Time
}

func (c cachedRange) bytes() int { return entryOverhead + 8*cap(c.hashes) }

// rangeCache keeps the ranges used most recently. The library bounds only their number, so bytes are counted here.
type rangeCache struct {
	mutex  sync.Mutex
	ranges *simplelru.LRU[uint32, cachedRange]
	bytes  int
}

func newRangeCache() (*rangeCache, error) {
	cache := &rangeCache{}
	var err error
	cache.ranges, err = simplelru.NewLRU(rangeCount, func(_ uint32, evicted cachedRange) { cache.bytes -= evicted.bytes() })
	return cache, err
}

func (c *rangeCache) get(prefix uint32, now time.Time) (hashRange, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry, found := c.ranges.Get(prefix)
	if !found || !now.Before(entry.expires) {
		return nil, false
	}
	return entry.hashes, true
}

func (c *rangeCache) add(prefix uint32, hashes hashRange, now time.Time) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry := cachedRange{hashes: hashes, expires: now.Add(cacheLifetime)}
	c.ranges.Remove(prefix) // Add alone would replace it without giving its bytes back.
	c.ranges.Add(prefix, entry)
	for c.bytes += entry.bytes(); c.bytes > cacheBytes; {
		c.ranges.RemoveOldest()
	}
}
