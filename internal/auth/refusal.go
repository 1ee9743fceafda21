package auth

import "time"

// Code names a refusal to programs.
type Code string

// The codes are part of the HTTP API.
const (
	InvalidRequest       Code = "INVALID_REQUEST"
	InvalidCredentials   Code = "INVALID_CREDENTIALS"
	RateLimited          Code = "RATE_LIMITED"
	VerificationRequired Code = "VERIFICATION_REQUIRED"
	AccountLocked        Code = "ACCOUNT_LOCKED"
	InvalidToken         Code = "INVALID_TOKEN"
	SignUpDisabled       Code = "SIGN_UP_DISABLED"
	PasswordTooShort     Code = "PASSWORD_TOO_SHORT"
	PasswordBreached     Code = "PASSWORD_BREACHED"
	PasswordGuessable    Code = "PASSWORD_GUESSABLE"
	SecondFactorRequired Code = "SECOND_FACTOR_REQUIRED"
	InvalidCode          Code = "INVALID_CODE"
	CodeLocked           Code = "CODE_LOCKED"
	InvalidPIN           Code = "INVALID_PIN"
	PINLocked            Code = "PIN_LOCKED"
	InvalidPasskey       Code = "INVALID_PASSKEY"
	NotFound             Code = "NOT_FOUND"
	Conflict             Code = "CONFLICT"
	Blocked              Code = "BLOCKED"
	Unauthenticated      Code = "UNAUTHENTICATED"
	Unavailable          Code = "UNAVAILABLE"
)

// Refusal is an error that is safe to show to the client.
type Refusal struct {
	Code   Code
	Detail string
	// OnPage, if set, is what a page says in place of Detail.
	OnPage string
	// Field is the input at fault, if one is.
	Field string
	// RetryAfter is in seconds, and 0 if waiting will not help or must not be revealed.
	RetryAfter  int
	LockedUntil time.Time
	// PendingToken and Methods come with SecondFactorRequired.
	PendingToken string
	Methods      []string
}

func (r *Refusal) Error() string { return string(r.Code) + ": " + r.Detail }

func invalidEmail() *Refusal {
	return &Refusal{Code: InvalidRequest, Field: "email", Detail: "Enter an email address such as name@example.com. This one is mistyped or too long."}
}

func rateLimited(seconds int32) *Refusal {
	return &Refusal{Code: RateLimited, Detail: "Too many attempts. Try again later.", RetryAfter: int(seconds)}
}

func verificationRequired(seconds int32) *Refusal {
	return &Refusal{
		Code: VerificationRequired, RetryAfter: int(seconds),
		Detail: "We are taking extra care just now, so a new browser needs a code or a link from your email, or a passkey.",
	}
}

func notSignedIn() *Refusal {
	return &Refusal{Code: Unauthenticated, Detail: "Sign in first."}
}

func signInEnded() *Refusal {
	return &Refusal{Code: InvalidToken, Detail: "This sign-in has expired or is finished. Start again with your password."}
}

func badLink() *Refusal {
	return &Refusal{Code: InvalidToken, Detail: "This link is not valid, has been used or has expired. Ask for a new one."}
}

// Overloaded is the answer to a request that found no room in a queue.
func Overloaded() *Refusal {
	return &Refusal{Code: Unavailable, Detail: "The service is busy. Try again in a moment.", RetryAfter: 1}
}

// NotAvailable is the answer whenever Latch cannot decide. It does not say why.
func NotAvailable() *Refusal {
	return &Refusal{Code: Unavailable, Detail: "The service is unavailable. Try again in a moment.", RetryAfter: 5}
}
