package server

import (
	"context"
	"log/slog"

	"github.com/jackc/pgerrcode"

	"github.com/pglatch/pglatch/internal/store"
)

// A pooler that loses prepared statements does so only when it happens to swap connections, so no check at start
// could be sure of one. Each error that it causes names the fix instead.

const poolerFix = "behind a pooler in transaction mode, such as PgBouncer, add default_query_exec_mode=exec to --database-url"

func blamesPooler(err error) bool {
	state := store.State(err)
	return state == pgerrcode.DuplicatePreparedStatement || state == pgerrcode.InvalidSQLStatementName
}

// poolerAdvice adds the fix to each log record that holds such an error.
type poolerAdvice struct{ slog.Handler }

func (h poolerAdvice) Handle(ctx context.Context, record slog.Record) error {
	for attr := range record.Attrs {
		if err, ok := attr.Value.Any().(error); ok && blamesPooler(err) {
			record = record.Clone()
			record.Add("fix", poolerFix)
			break
		}
	}
	return h.Handler.Handle(ctx, record)
}

func (h poolerAdvice) WithAttrs(attrs []slog.Attr) slog.Handler {
	return poolerAdvice{h.Handler.WithAttrs(attrs)}
}

func (h poolerAdvice) WithGroup(name string) slog.Handler {
	return poolerAdvice{h.Handler.WithGroup(name)}
}
