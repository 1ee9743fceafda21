// Package outbox sends the mail that is queued in PostgreSQL, off the request path.
//
// Any number of servers may run one: SQL hands each mail to one sender at a time and decides when to try again.
// A mail can arrive twice, since a relay's answer can be lost, and a server can die before it records one.
package outbox

import (
	"context"
	"encoding/json"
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
	// queryTimeout and the mailer's time-outs together stay within the leases of lease_mail_of_kinds and hand_over_mail.
	queryTimeout = 4 * time.Second
)

var errWithheld = errors.New("it was cancelled, or may have arrived twice already")

// Options is what an Outbox needs.
type Options struct {
	DB      *db.Queries
	Mailer  *mail.Mailer
	Keys    *keyring.Ring
	Origin  *url.URL
	Log     *slog.Logger
	Metrics *metrics.Metrics
	// Links, if set, is also told each link and code. That is for --dev: either can be as good as a password.
	Links io.Writer
}

// Outbox sends queued mail.
type Outbox struct {
	Options
	slots *semaphore.Weighted
	// sending ends when shutdown has waited long enough for the deliveries under way.
	sending context.Context
	hangUp  context.CancelFunc
}

// New returns an outbox that is sending nothing yet.
func New(options Options) *Outbox {
	sending, hangUp := context.WithCancel(context.Background())
	return &Outbox{Options: options, slots: semaphore.NewWeighted(senders), sending: sending, hangUp: hangUp}
}

// Dispatch starts sending what is due, and returns without waiting, so that a slow delivery holds up no other.
func (o *Outbox) Dispatch(ctx context.Context) error {
	for o.slots.Acquire(ctx, 1) == nil {
		// A mail that has been taken is seen through, even at shutdown.
		leaseCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
		letter, err := o.DB.LeaseMailOfKinds(leaseCtx, mail.Kinds())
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

// Wait returns when every delivery has ended. It hangs up on a relay that is slow to answer.
func (o *Outbox) Wait() {
	defer time.AfterFunc(mail.SendTimeout, o.hangUp).Stop()
	_ = o.slots.Acquire(context.Background(), senders) // It fails only when its context ends.
	o.slots.Release(senders)
}

func (o *Outbox) deliver(ctx context.Context, letter db.Letter) {
	log := o.Log.With("kind", letter.Kind, "email", letter.Recipient, "tries", letter.Tries)
	outcome := db.FinishMailParams{MailID: letter.ID}
	err := o.send(letter)
	o.Metrics.Delivery(err)
	if errors.Is(err, mail.ErrUnanswered) {
		// hand_over_mail has counted this try, and the mail falls due again when its lease ends.
		log.Warn("mail not confirmed", "error", err)
		return
	}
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

func (o *Outbox) send(queued db.Letter) error {
	letter := mail.Letter{ID: queued.ID, Kind: queued.Kind, To: queued.Recipient, At: queued.QueuedAt}
	if queued.LockedUntil != nil {
		letter.LockedUntil = *queued.LockedUntil
	}
	if queued.SignIns != nil {
		if err := json.Unmarshal([]byte(*queued.SignIns), &letter.SignIns); err != nil {
			return fmt.Errorf("read the sign-ins to list: %w", err)
		}
		letter.SignInCount = int(*queued.SignInCount)
	}
	if queued.LinkPurpose != nil {
		letter.Link = link.URL(o.Keys, o.Origin, *queued.LinkPurpose, queued.ID)
		letter.LinkExpires, letter.TakesBack = *queued.LinkExpiresAt, *queued.LinkPurpose == link.TakeBack
		if o.Links != nil {
			fmt.Fprintf(o.Links, "Mail to %q (%s): %s\n", letter.To, letter.Kind, letter.Link)
		}
	}
	if queued.Code != nil {
		letter.Code = *queued.Code
		if o.Links != nil {
			fmt.Fprintf(o.Links, "Code for %q (%s): %s\n", letter.To, letter.Kind, letter.Code)
		}
	}
	letter.BeforeHandOver = func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, queryTimeout)
		defer cancel()
		wanted, err := o.DB.HandOverMail(ctx, queued.ID)
		if err == nil && !wanted {
			return errWithheld
		}
		return err
	}
	return o.Mailer.Send(o.sending, letter)
}
