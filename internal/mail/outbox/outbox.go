// Package outbox sends the mail that is queued in PostgreSQL, off the request path.
//
// Any number of servers may run one: SQL hands each mail to one sender at a time and decides when to try again.
// Delivery is at least once, since a server can die between sending and saying so.
package outbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/semaphore"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/keyring"
	"github.com/pglatch/pglatch/internal/keyring/link"
	"github.com/pglatch/pglatch/internal/mail"
	"github.com/pglatch/pglatch/internal/metrics"
)

const (
	senders = 4
	// sendTimeout and queryTimeout together stay within the 30 seconds of lease_mail.
	sendTimeout  = 20 * time.Second
	queryTimeout = 4 * time.Second
)

// Options is what an Outbox needs.
type Options struct {
	DB      *db.Queries
	Mailer  *mail.Mailer
	Keys    *keyring.Ring
	Origin  *url.URL
	Log     *slog.Logger
	Metrics *metrics.Metrics
	// Links, if set, is also told each link. That is for --dev: a link is as good as a password.
	Links io.Writer
}

// Outbox sends queued mail.
type Outbox struct {
	Options
	slots *semaphore.Weighted
}

// New returns an outbox that is sending nothing yet.
func New(options Options) *Outbox {
	return &Outbox{Options: options, slots: semaphore.NewWeighted(senders)}
}

// Dispatch starts sending what is due, and returns without waiting, so that a slow delivery holds up no other.
func (o *Outbox) Dispatch(ctx context.Context) error {
	for o.slots.Acquire(ctx, 1) == nil {
		// A mail that has been taken is seen through, even at shutdown.
		leaseCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
		letter, err := o.DB.LeaseMail(leaseCtx)
		cancel()
		if err != nil {
			o.slots.Release(1)
			if errors.Is(err, pgx.ErrNoRows) {
				return nil
			}
			return err
		}
		go func() {
			defer o.slots.Release(1)
			o.deliver(context.WithoutCancel(ctx), letter)
		}()
	}
	return nil
}

// Wait returns when every delivery has ended.
func (o *Outbox) Wait() {
	_ = o.slots.Acquire(context.Background(), senders) // It fails only when its context ends.
	o.slots.Release(senders)
}

func (o *Outbox) deliver(ctx context.Context, letter db.Letter) {
	log := o.Log.With("kind", letter.Kind, "email", letter.Recipient, "tries", letter.Tries)
	outcome := db.FinishMailParams{MailID: letter.ID}
	err := o.send(ctx, letter)
	o.Metrics.Delivery(err)
	if err != nil {
		// An SMTP server can reply with bytes that PostgreSQL's text cannot hold.
		outcome.Failure = new(strings.ToValidUTF8(strings.ReplaceAll(err.Error(), "\x00", ""), "?"))
		outcome.Permanent = errors.Is(err, mail.ErrPermanent)
	}

	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	state, err := o.DB.FinishMail(ctx, outcome)
	switch {
	case err != nil:
		log.Error("mail may be sent again: its outcome could not be recorded", "error", err)
	case outcome.Failure != nil:
		log.Warn("mail not sent", "state", state, "error", *outcome.Failure)
	default:
		log.Info("mail sent")
	}
}

func (o *Outbox) send(ctx context.Context, queued db.Letter) error {
	letter := mail.Letter{ID: queued.ID, Kind: queued.Kind, To: queued.Recipient, At: queued.QueuedAt}
	if queued.LockedUntil != nil {
		letter.LockedUntil = *queued.LockedUntil
	}
	if queued.LinkPurpose != nil {
		letter.Link = link.URL(o.Keys, o.Origin, *queued.LinkPurpose, queued.ID)
		letter.LinkExpires = *queued.LinkExpiresAt
		if o.Links != nil {
			fmt.Fprintf(o.Links, "Mail to %q (%s): %s\n", letter.To, letter.Kind, letter.Link)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	return o.Mailer.Send(ctx, letter)
}
