package main

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pglatch/pglatch/db"
)

const (
	deviceCookie = "__Host-device"
	policy       = "login"
)

// User is what Latch needs to know of one of yours.
type User struct{ Email, Hash string }

// Users is your user store.
type Users interface {
	// Find returns nil if no user has the email.
	Find(ctx context.Context, email string) (*User, error)
	Verify(hash, password string) bool
	// DummyHash is of a random secret, and as costly as a real one.
	DummyHash() string
}

// Latch guards handlers with a password.
type Latch struct {
	// Gate must be on a pool, not a transaction: a rollback would erase the failure.
	Gate  *db.Queries
	Users Users
	// SolvedCaptcha is asked only under siege. Without it, only known devices get through.
	SolvedCaptcha func(*http.Request) bool
}

// RequirePassword calls next only if the posted password is right.
func (l Latch) RequirePassword(next func(http.ResponseWriter, *http.Request, *User)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		user, err := l.signIn(w, r)
		if err != nil {
			slog.Error("sign-in failed", "error", err)
			http.Error(w, "Try again later.", http.StatusServiceUnavailable)
		} else if user != nil {
			next(w, r, user)
		}
	}
}

// PasswordChanged is to be called once a new password is committed.
func (l Latch) PasswordChanged(ctx context.Context, user *User) error {
	return l.Gate.ResetLogin(ctx, db.ResetLoginParams{Login: user.Email, Policy: policy})
}

// signIn answers a refusal itself, and then returns no user and no error.
func (l Latch) signIn(w http.ResponseWriter, r *http.Request) (*User, error) {
	refuse := func(status int, text string) (*User, error) {
		http.Error(w, text, status)
		return nil, nil
	}
	ctx, email, password := r.Context(), r.PostFormValue("email"), r.PostFormValue("password")
	if !isText(email) || !isText(password) {
		return refuse(http.StatusBadRequest, "Send an email and a password, in UTF-8 without NUL.")
	}
	host, _, err := net.SplitHostPort(r.RemoteAddr)
	if err != nil {
		host = r.RemoteAddr // Middleware for proxies often leaves out the port.
	}
	peer, err := netip.ParseAddr(host)
	if err != nil {
		return nil, err
	}
	user, err := l.Users.Find(ctx, email)
	if err != nil {
		return nil, err
	}
	params := db.ClaimLoginAttemptParams{Login: email, ClientIP: new(peer.WithZone("")), Policy: policy}
	if user != nil {
		params.Login = user.Email
	}
	if cookie, err := r.Cookie(deviceCookie); err == nil {
		params.DeviceToken = &cookie.Value
	}

	claim, err := l.claim(r, params)
	if err != nil {
		return nil, err
	}
	if claim.RetryAfter != nil {
		w.Header().Set("Retry-After", strconv.Itoa(int(*claim.RetryAfter)))
		if claim.NeedsPass {
			return refuse(http.StatusTooManyRequests, "Solve the CAPTCHA to sign in.")
		}
		return refuse(http.StatusTooManyRequests, "Too many attempts.")
	}
	// Read again: a hash from before the claim may have been reset since.
	if user, err = l.Users.Find(ctx, params.Login); err != nil {
		return nil, err
	}
	if !claim.Compare || user == nil {
		l.Users.Verify(l.Users.DummyHash(), password)
		return refuse(http.StatusUnauthorized, claim.Message)
	}
	if !l.Users.Verify(user.Hash, password) {
		return refuse(http.StatusUnauthorized, claim.Message)
	}
	if cleared, err := l.Gate.ClearLoginAttempt(ctx, *claim.Attempt); err != nil {
		return nil, err
	} else if !cleared {
		return refuse(http.StatusUnauthorized, claim.Message)
	}
	if claim.KnownDevice {
		return user, nil
	}
	return user, l.rememberDevice(ctx, w, user) // With a second factor, do this after it.
}

// claim tries again with a pass if a siege refuses someone who has solved the CAPTCHA.
func (l Latch) claim(r *http.Request, params db.ClaimLoginAttemptParams) (db.Claim, error) {
	claim, err := l.Gate.ClaimLoginAttempt(r.Context(), params)
	if err != nil || !claim.NeedsPass || l.SolvedCaptcha == nil || !l.SolvedCaptcha(r) {
		return claim, err
	}
	pass, err := l.Gate.IssuePass(r.Context(), db.IssuePassParams{Login: params.Login, Policy: policy})
	if err != nil {
		return claim, err
	}
	params.DeviceToken = &pass
	return l.Gate.ClaimLoginAttempt(r.Context(), params)
}

func (l Latch) rememberDevice(ctx context.Context, w http.ResponseWriter, user *User) error {
	token, err := l.Gate.RememberDevice(ctx, db.RememberDeviceParams{Login: user.Email, Policy: policy})
	if token != "" {
		http.SetCookie(w, &http.Cookie{
			Name: deviceCookie, Value: token, Path: "/", MaxAge: 180 * 86400,
			Secure: true, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		})
	}
	return err
}

func isText(s string) bool { return s != "" && utf8.ValidString(s) && !strings.Contains(s, "\x00") }
