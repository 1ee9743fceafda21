package auth

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth/admission"
)

// standing is what the queues know of one request. It travels in the request's context, so that every query and hash
// takes its turn and no route can forget to. Only the request's own goroutine uses it.
type standing struct {
	admission.Request
	// counted is set once a claim is made. From then on a refusal for overload would cost an attempt.
	counted bool
	// slotWait is how long the request has waited for hash slots.
	slotWait time.Duration
}

type standingKey struct{}

// Arrive returns the context in which a visit's flows must run. The visit starts as a stranger.
func Arrive(ctx context.Context, visit *Visit) context.Context {
	return context.WithValue(ctx, standingKey{}, &standing{Request: admission.Request{Address: visit.Address}})
}

func standingOf(ctx context.Context) *standing {
	if who, arrived := ctx.Value(standingKey{}).(*standing); arrived {
		return who
	}
	return &standing{}
}

// queueAs says whose turns the request takes from here on.
func queueAs(ctx context.Context, line admission.Request) {
	who := standingOf(ctx)
	who.Known, who.Login = line.Known, line.Login
}

// knownAs is the line of someone who has shown a session, a pending sign-in or a link for this stored email.
func knownAs(email string) admission.Request {
	return admission.Request{Known: true, Login: roughlyFolded(email)}
}

// enter waits until the request may go on to a hash. Its error is ctx's, or admission.ErrOverloaded.
func (s *Service) enter(ctx context.Context, line admission.Request) (*admission.Ticket, error) {
	queueAs(ctx, line)
	standingOf(ctx).counted = false
	return s.takeTurn(ctx, s.Admission.Entry)
}

func (s *Service) takeTurn(ctx context.Context, queue *admission.Queue) (*admission.Ticket, error) {
	who := standingOf(ctx)
	if who.counted {
		return queue.Await(ctx, who.Request)
	}
	ticket, err := queue.Enter(ctx, who.Request)
	if errors.Is(err, admission.ErrOverloaded) || errors.Is(err, context.DeadlineExceeded) {
		s.Metrics.Overloaded()
		return nil, admission.ErrOverloaded
	}
	return ticket, err
}

// inSlot runs hash, which must not use the database, in a hash slot. The request must have entered.
func (s *Service) inSlot(ctx context.Context, hash func()) {
	who, asked := standingOf(ctx), time.Now()
	slot, _ := s.Admission.Slots.Await(context.WithoutCancel(ctx), who.Request) // Only a context that ends can fail it.
	defer slot.Leave()
	who.slotWait += time.Since(asked)
	hash()
}

// InTurns returns pool with each request's queries taking turns for its connections. Background jobs do not queue.
func (s *Service) InTurns(pool db.DBTX) db.DBTX { return sharedPool{s, pool} }

type sharedPool struct {
	service *Service
	pool    db.DBTX
}

func (p sharedPool) takeTurn(ctx context.Context) (ticket *admission.Ticket, err error) {
	if ctx.Value(standingKey{}) != nil {
		ticket, err = p.service.takeTurn(ctx, p.service.Admission.Connections)
	}
	return ticket, err
}

func (p sharedPool) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	ticket, err := p.takeTurn(ctx)
	if err != nil {
		return pgconn.CommandTag{}, err
	}
	defer ticket.Leave()
	return p.pool.Exec(ctx, sql, args...)
}

func (p sharedPool) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return lazyRow(func(into ...any) error {
		ticket, err := p.takeTurn(ctx)
		if err != nil {
			return err
		}
		defer ticket.Leave()
		return p.pool.QueryRow(ctx, sql, args...).Scan(into...)
	})
}

func (p sharedPool) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	ticket, err := p.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := p.pool.Query(ctx, sql, args...)
	if err != nil {
		ticket.Leave()
		return nil, err
	}
	return rowsInTurn{rows, ticket}, nil
}

// lazyRow runs its query when it is scanned.
type lazyRow func(into ...any) error

func (scan lazyRow) Scan(into ...any) error { return scan(into...) }

type rowsInTurn struct {
	pgx.Rows
	ticket *admission.Ticket
}

func (r rowsInTurn) Close() {
	r.Rows.Close()
	r.ticket.Leave()
}
