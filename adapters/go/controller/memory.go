package controller

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"
)

const (
	maxRemembered = 16384
	forever       = 100 * 365 * 24 * time.Hour
)

// memory holds what a Set has asked the server, so that it asks nothing at rest. It has a CRD for
// each kind, and the answer to a dry run for each object. It also has what the detector has said of
// each field manager. The least recently used goes first.
type memory struct {
	once    sync.Once
	entries *cache.LRUExpireCache
}

func (m *memory) lru() *cache.LRUExpireCache {
	m.once.Do(func() { m.entries = cache.NewLRUExpireCache(maxRemembered) })
	return m.entries
}
