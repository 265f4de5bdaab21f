package store

import (
	"bytes"
	"cmp"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// pageFill is how full pages are left. Most records come in one large batch, which bbolt's default of a half would
// spread over twice the pages.
const pageFill = 0.9

// batch is the changes of one transaction. It is made beforehand, to keep the file's lock short.
type batch []edit

// edit deletes its key if the value is nil.
type edit struct{ bucket, key, value []byte }

func (b *batch) put(bucket, key, value []byte) {
	*b = append(*b, edit{bucket, key, seal(key, value)})
}

func (b *batch) delete(bucket, key []byte) { *b = append(*b, edit{bucket, key, nil}) }

// apply goes in key order: bbolt splits a page only at the commit, so random inserts would take quadratic time.
func (b batch) apply(tx *bolt.Tx) error {
	// The last edit of a key must win, and a stable sort of the edits themselves takes several times as long.
	order := make([]int, len(b))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(bytes.Compare(b[i].key, b[j].key), i-j) })
	for _, i := range order {
		c := &b[i]
		bucket := tx.Bucket(c.bucket)
		bucket.FillPercent = pageFill
		var err error
		if c.value == nil {
			err = bucket.Delete(c.key)
		} else {
			err = bucket.Put(c.key, c.value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pageBytes returns about how much the records take in pages, which are never quite full.
func (b batch) pageBytes() (total int) {
	for _, c := range b {
		total += len(c.key) + len(c.value)
	}
	return total + total/2
}
