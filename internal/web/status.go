package web

import (
	"net/http"

	"github.com/pglatch/pglatch/internal/auth"
)

// Refusals that are about HTTP itself.
const (
	CrossOrigin      auth.Code = "CROSS_ORIGIN"
	MethodNotAllowed auth.Code = "METHOD_NOT_ALLOWED"
	TooLarge         auth.Code = "REQUEST_TOO_LARGE"
)

// Statuses has every code that the server can answer with.
var Statuses = map[auth.Code]int{
	auth.InvalidRequest:       http.StatusBadRequest,
	auth.InvalidCredentials:   http.StatusUnauthorized,
	auth.Unauthenticated:      http.StatusUnauthorized,
	auth.Blocked:              http.StatusForbidden,
	CrossOrigin:               http.StatusForbidden,
	auth.NotFound:             http.StatusNotFound,
	MethodNotAllowed:          http.StatusMethodNotAllowed,
	TooLarge:                  http.StatusRequestEntityTooLarge,
	auth.RateLimited:          http.StatusTooManyRequests,
	auth.VerificationRequired: http.StatusTooManyRequests,
	auth.AccountLocked:        http.StatusTooManyRequests,
	auth.InvalidToken:         http.StatusBadRequest,
	auth.SignUpDisabled:       http.StatusForbidden,
	auth.PasswordTooShort:     http.StatusUnprocessableEntity,
	auth.PasswordBreached:     http.StatusUnprocessableEntity,
	auth.PasswordGuessable:    http.StatusUnprocessableEntity,
	auth.SecondFactorRequired: http.StatusForbidden,
	auth.InvalidCode:          http.StatusUnauthorized,
	auth.CodeLocked:           http.StatusTooManyRequests,
	auth.InvalidPIN:           http.StatusUnauthorized,
	auth.PINLocked:            http.StatusTooManyRequests,
	auth.InvalidPasskey:       http.StatusUnauthorized,
	auth.Conflict:             http.StatusConflict,
	auth.Unavailable:          http.StatusServiceUnavailable,
}

func statusOf(code auth.Code) int {
	if status, known := Statuses[code]; known {
		return status
	}
	return http.StatusInternalServerError
}
