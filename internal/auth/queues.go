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

// knownAs is how someone queues who has shown a session, a pending sign-in or a link for this stored email.
func knownAs(email string) admission.Client {
	return admission.Client{Known: true, Login: roughlyFolded(email)}
}

// queuesAs returns who the visit is to the queues. It is a stranger until a flow sets client.
func (v *Visit) queuesAs() admission.Client {
	return admission.Client{Known: v.client.Known, Login: v.client.Login, Address: v.Address}
}

// enter waits until the visit may go on to a hash. Its error is ctx's, or admission.ErrOverloaded.
func (s *Service) enter(ctx context.Context, visit *Visit, client admission.Client) (*admission.Permit, error) {
	visit.client, visit.counted = client, false
	return s.acquire(ctx, visit, s.Admission.Entry)
}

func (s *Service) acquire(ctx context.Context, visit *Visit, queue *admission.Queue) (*admission.Permit, error) {
	if visit.counted {
		return queue.AcquireCounted(ctx, visit.queuesAs())
	}
	permit, err := queue.Acquire(ctx, visit.queuesAs())
	if errors.Is(err, admission.ErrOverloaded) || errors.Is(err, context.DeadlineExceeded) {
		s.Metrics.Overloaded()
		return nil, admission.ErrOverloaded
	}
	return permit, err
}

// runHash waits for a free core and runs hash, which must not use the database. The visit must have entered.
func (s *Service) runHash(visit *Visit, hash func()) {
	asked := time.Now()
	permit, _ := s.Admission.Hashes.AcquireCounted(context.Background(), visit.queuesAs()) // Only a context that ends can fail it.
	defer permit.Release()
	visit.hashWait += time.Since(asked)
	hash()
}

// queries is how a flow reaches the database. Each query first waits for the visit's share of the connections.
func (s *Service) queries(visit *Visit) *db.Queries { return db.New(queuedPool{s, visit}) }

type queuedPool struct {
	*Service
	visit *Visit
}

func (p queuedPool) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	permit, err := p.acquire(ctx, p.visit, p.Admission.Connections)
	if err != nil {
		return pgconn.CommandTag{}, err
	}
	defer permit.Release()
	return p.Pool.Exec(ctx, sql, args...)
}

func (p queuedPool) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return lazyRow(func(into ...any) error {
		permit, err := p.acquire(ctx, p.visit, p.Admission.Connections)
		if err != nil {
			return err
		}
		defer permit.Release()
		return p.Pool.QueryRow(ctx, sql, args...).Scan(into...)
	})
}

func (p queuedPool) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	permit, err := p.acquire(ctx, p.visit, p.Admission.Connections)
	if err != nil {
		return nil, err
	}
	rows, err := p.Pool.Query(ctx, sql, args...)
	if err != nil {
		permit.Release()
		return nil, err
	}
	return queuedRows{rows, permit}, nil
}

// lazyRow runs its query when it is scanned.
type lazyRow func(into ...any) error

func (scan lazyRow) Scan(into ...any) error { return scan(into...) }

type queuedRows struct {
	pgx.Rows
	permit *admission.Permit
}

func (r queuedRows) Close() {
	r.Rows.Close()
	r.permit.Release()
}
