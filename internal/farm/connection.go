package farm

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"navwatch/internal/base/diag"
)

// Farm is a connection to a server, which it makes anew whenever it breaks. It is safe for concurrent use.
type Farm struct {
	// Name is the URL without its credentials.
	Name     string
	timeouts Timeouts
	conn     *nats.Conn
	js       jetstream.JetStream
	stores
	period atomic.Pointer[period]
	// reconnected is when the connection was last made.
	reconnected atomic.Pointer[time.Time]
}

// period is one unbroken spell of a connection. It ends when the connection breaks, so that no request waits for an
// answer that cannot come.
type period struct {
	ctx context.Context
	end context.CancelFunc
}

// Dial connects to one of a comma-separated list of servers, and creates there what a farm needs. Credentials come
// from the URL or the environment.
func Dial(ctx context.Context, urls string, timeouts Timeouts) (*Farm, error) {
	name, err := publicName(urls)
	if err != nil {
		return nil, err
	}
	options, err := credentials()
	if err != nil {
		return nil, err
	}
	f := &Farm{Name: name, timeouts: timeouts}
	f.nextPeriod()
	f.reconnected.Store(new(time.Time))
	f.conn, err = connectTo(urls, append(options,
		nats.Name("navwatch"), nats.Timeout(timeouts.Connect), nats.PingInterval(timeouts.Request), nats.FlusherTimeout(timeouts.Request),
		nats.MaxReconnects(-1), nats.ReconnectWait(timeouts.pause()),
		nats.ReconnectBufSize(-1), // what cannot be sent fails at once, and is tried again whole
		nats.DisconnectErrHandler(func(*nats.Conn, error) { f.nextPeriod() }),
		nats.ReconnectHandler(func(*nats.Conn) { f.reconnected.Store(new(time.Now())) }),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // the default prints; see [Farm.failure]
	)...)
	if err != nil {
		return nil, f.cannotConnect(err)
	}
	if f.js, err = jetstream.New(f.conn); err == nil {
		f.stores, err = ask(ctx, f, 0, func(ctx context.Context) (stores, error) { return provision(ctx, f.js) })
	}
	if err != nil {
		f.Close()
		return nil, f.failure(err)
	}
	return f, nil
}

// connectTo tries both orders in which a server may want TLS. The handshake goes first, since a server that greets first
// fails it at once, whereas one with handshake_first would keep a client waiting for its greeting until the timeout.
func connectTo(urls string, options ...nats.Option) (*nats.Conn, error) {
	if !asksForTLS(urls) {
		return nats.Connect(urls, options...)
	}
	conn, err := nats.Connect(urls, append(slices.Clip(options), nats.TLSHandshakeFirst())...)
	if err == nil || isAny(err, authErrors...) {
		return conn, err
	}
	_, greeted := errors.AsType[tls.RecordHeaderError](err)
	conn, ordinaryErr := nats.Connect(urls, options...)
	if !greeted && isSilence(ordinaryErr) {
		return nil, err
	}
	return conn, ordinaryErr
}

// isSilence reports whether a server has accepted a connection and then said nothing.
func isSilence(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Op == "read" && failed.Timeout()
}

// Close ends the connection.
func (f *Farm) Close() { f.conn.Close() }

func (f *Farm) nextPeriod() {
	ctx, end := context.WithCancel(context.Background())
	if last := f.period.Swap(&period{ctx, end}); last != nil {
		last.end()
	}
}

// errNoAnswer stands for an attempt that ran out of time or lost its connection.
var errNoAnswer = errors.New("no answer")

// attempt calls request with a context that ends after a time, or with the connection.
func (f *Farm) attempt(ctx context.Context, limit time.Duration, request func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	defer context.AfterFunc(f.period.Load().ctx, cancel)()
	err := errNoAnswer
	if f.conn.IsConnected() {
		err = request(bounded)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case err != nil && bounded.Err() != nil, isAny(err, nats.ErrTimeout, os.ErrDeadlineExceeded, context.DeadlineExceeded):
		return errNoAnswer
	}
	return err
}

// slowestTransfer is the least rate that a link is expected to have for each object, in bytes a second.
const slowestTransfer = 100_000

func transferTime(bytes int) time.Duration {
	return time.Duration(bytes) * (time.Second / slowestTransfer)
}

// try repeats a request that moves so many bytes until it succeeds, is refused for good, or the time for an outage is up.
func (f *Farm) try(ctx context.Context, bytes int, request func(context.Context) error) error {
	deadline := time.Now().Add(f.timeouts.RetryFor + transferTime(bytes))
	for err, first := errNoAnswer, true; ; first = false {
		limit, left := f.timeouts.Request+transferTime(bytes), time.Until(deadline)
		if first {
			left = max(left, limit)
		}
		latest := f.attempt(ctx, min(limit, left), request)
		// The last attempt is cut short, so its silence says less than the refusal before it.
		if !errors.Is(latest, errNoAnswer) || left >= limit || !f.conn.IsConnected() {
			err = latest
		}
		if isMissingStore(latest) {
			_ = f.attempt(ctx, min(limit, left), f.recreateStores) // or the next attempt fails too
		}
		if err == nil || isFinal(err) || f.conn.IsClosed() || time.Until(deadline) < 2*f.timeouts.pause() {
			return err
		}
		if err := sleep(ctx, f.timeouts.pause()); err != nil {
			return err
		}
	}
}

// ask is [Farm.try] for a request that returns a value.
func ask[T any](ctx context.Context, f *Farm, bytes int, request func(context.Context) (T, error)) (value T, err error) {
	err = f.try(ctx, bytes, func(ctx context.Context) (err error) {
		value, err = request(ctx)
		return err
	})
	return value, err
}

// isFinal reports whether asking again would get the same answer.
func isFinal(err error) bool {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.Code < 500 {
		return !isMissingStore(err)
	}
	return isAny(err, errNoJetStream, errDamaged, nats.ErrMaxPayload, jetstream.ErrKeyNotFound, jetstream.ErrObjectNotFound, jetstream.ErrBadObjectMeta)
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

var authErrors = []error{nats.ErrAuthorization, nats.ErrAuthExpired, nats.ErrAuthRevoked, nats.ErrAccountAuthExpired}

func (f *Farm) cannotConnect(err error) error {
	switch {
	case isAny(err, authErrors...):
		return diag.New("farm_credentials", "the farm at %s refuses the credentials; give them in the URL, or in NATS_TOKEN, "+
			"NATS_USER and NATS_PASSWORD, NATS_NKEY or NATS_CREDS", f.Name)
	case strings.Contains(err.Error(), "tls"), errors.Is(err, nats.ErrSecureConnWanted):
		return diag.New("farm_unreachable", "cannot connect securely to the farm at %s: %v; check the URL, NATS_CA, NATS_CERT and NATS_KEY", f.Name, err)
	case isSilence(err):
		return diag.New("farm_unreachable", "the farm at %s accepts a connection but says nothing; check that it is a NATS server, "+
			"and write tls://HOST:PORT if it has handshake_first", f.Name)
	}
	return diag.New("farm_unreachable", "cannot connect to the farm at %s: %v; check the URL, and that nats-server is running there", f.Name, err)
}

// failure explains an error of [Farm.try]. It leaves alone an error that needs no explaining.
func (f *Farm) failure(err error) error {
	_, explained := errors.AsType[*diag.Diagnostic](err)
	_, panicked := errors.AsType[*diag.Panic](err)
	last := f.conn.LastError()
	switch {
	case err == nil, explained, panicked, isAny(err, context.Canceled, context.DeadlineExceeded):
		return err
	case errors.Is(err, errNoJetStream):
		return diag.New("farm_failed", "the server at %s has no JetStream for this account; start it with --jetstream", f.Name)
	case errors.Is(err, nats.ErrMaxPayload):
		return diag.New("farm_failed", "the server at %s has a max_payload of only %d bytes; raise it to 4KB or more", f.Name, f.conn.MaxPayload())
	case errors.Is(last, nats.ErrPermissionViolation):
		return diag.New("farm_credentials", "the farm at %s denies this user something: %v; allow %s", f.Name, last, neededSubjects)
	case isAny(last, authErrors...):
		return f.cannotConnect(last)
	case errors.Is(err, errNoAnswer):
		return diag.New("farm_unreachable", "the farm at %s has not answered for %v; check that nats-server is running there", f.Name, f.timeouts.RetryFor)
	}
	return diag.New("farm_failed", "the farm at %s fails: %v; check the server's log, and that its storage is not full, nor a stream at its max_bytes", f.Name, err)
}
