package farm

import (
	"context"

	"github.com/nats-io/nats.go/jetstream"
)

// The percentages of a quota that the stores get.
const jobShare, replyShare, inputShare, resultShare, indexShare = 2, 3, 35, 50, 10

// quota is the room that the farm reserves, in an account that demands a size for each stream (max_bytes_required).
// The zero value sets no sizes.
type quota struct{ total, perStream int64 }

// quotaOf takes half of what the account has not reserved, and leaves the rest to its other users.
func quotaOf(ctx context.Context, js jetstream.JetStream) (quota, error) {
	account, err := js.AccountInfo(ctx)
	if err != nil {
		return quota{}, err
	}
	tier, tiered := account.Tiers["R1"] // new streams have one replica
	if !tiered {
		tier = account.Tier
	}
	if !tier.Limits.MaxBytesRequired {
		return quota{}, nil
	}
	q := quota{total: 1 << 30, perStream: tier.Limits.StoreMaxStreamBytes} // a client cannot learn the server's own limit
	if tier.Limits.MaxStore >= 0 {
		q.total = max(1, (tier.Limits.MaxStore-int64(tier.ReservedStore))/2)
	}
	return q, nil
}

// bytes returns the size of a store, or 0 for none.
func (q quota) bytes(share int64) int64 {
	if q.total == 0 {
		return 0
	}
	size := max(1, q.total/100*share)
	if q.perStream > 0 {
		return min(size, q.perStream)
	}
	return size
}
