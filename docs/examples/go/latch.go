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
	askForCode   = "Send your password again, with the code from our latest mail."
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
	// MailCode must only queue the mail: waiting for it would show which emails have accounts.
	MailCode(user *User, code string)
}

// Latch guards handlers with a password.
type Latch struct {
	// Gate must be on a pool, not a transaction: a rollback would erase the failure.
	Gate  *db.Queries
	Users Users
	// SolvedCaptcha is asked only under siege. Without it, only known devices and codes get through.
	SolvedCaptcha func(*http.Request) bool
}

// RequirePassword calls next only if the posted password is right, and a stranger has also posted a mailed code.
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

// RequestCode mails a code that takes its owner through a lock or a siege. It answers alike for any email.
func (l Latch) RequestCode(w http.ResponseWriter, r *http.Request) {
	email := r.PostFormValue("email")
	if !isText(email) {
		http.Error(w, "Send an email, in UTF-8 without NUL.", http.StatusBadRequest)
	} else if err := l.mailCode(r, email); err != nil {
		slog.Error("the request for a code failed", "error", err)
		http.Error(w, "Try again later.", http.StatusServiceUnavailable)
	} else {
		http.Error(w, "If that email has an account, look for a code in its mail.", http.StatusAccepted)
	}
}

func (l Latch) mailCode(r *http.Request, email string) error {
	peer, err := peerOf(r)
	if err != nil {
		return err
	}
	user, err := l.Users.Find(r.Context(), email)
	if err != nil {
		return err
	}
	if user != nil {
		email = user.Email
	}
	code, err := l.Gate.RequestCode(r.Context(), db.RequestCodeParams{Login: email, ClientIP: peer, Policy: policy})
	if code != "" && user != nil {
		l.Users.MailCode(user, code)
	}
	return err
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
	peer, err := peerOf(r)
	if err != nil {
		return nil, err
	}
	user, err := l.Users.Find(ctx, email)
	if err != nil {
		return nil, err
	}
	params := db.ClaimLoginAttemptParams{Login: email, ClientIP: peer, Policy: policy}
	if user != nil {
		params.Login = user.Email
	}
	if cookie, err := r.Cookie(deviceCookie); err == nil {
		params.DeviceToken = &cookie.Value
	}
	// A code only makes this browser a known device. The password is still compared.
	if code := r.PostFormValue("code"); isText(code) {
		token, err := l.Gate.RedeemCode(ctx, db.RedeemCodeParams{
			Login: params.Login, Code: code, ClientIP: unlessForwarded(r, peer), Policy: policy,
		})
		if err != nil {
			return nil, err
		} else if token != "" {
			params.DeviceToken = &token
			setDevice(w, token)
		}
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
	finish, err := l.Gate.FinishLoginAttempt(ctx, db.FinishLoginAttemptParams{
		Attempt: *claim.Attempt, ClientIP: unlessForwarded(r, peer), KeepsCookies: true,
	})
	if err != nil {
		return nil, err
	}
	switch finish.Outcome {
	case "signed_in":
		if finish.DeviceToken != nil {
			setDevice(w, *finish.DeviceToken)
		}
		return user, nil
	case "confirm":
		if finish.Code != nil {
			l.Users.MailCode(user, *finish.Code)
		}
		return refuse(http.StatusForbidden, askForCode)
	default:
		return refuse(http.StatusUnauthorized, claim.Message)
	}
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

func setDevice(w http.ResponseWriter, token string) {
	http.SetCookie(w, &http.Cookie{
		Name: deviceCookie, Value: token, Path: "/", MaxAge: 180 * 86400,
		Secure: true, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}

func peerOf(r *http.Request) (*netip.Addr, error) {
	host, _, err := net.SplitHostPort(r.RemoteAddr)
	if err != nil {
		host = r.RemoteAddr // Middleware for proxies often leaves out the port.
	}
	peer, err := netip.ParseAddr(host)
	return new(peer.WithZone("")), err
}

// unlessForwarded returns nil if the peer is a proxy. Its address must not become familiar, since a thief shares it.
func unlessForwarded(r *http.Request, peer *netip.Addr) *netip.Addr {
	if r.Header["X-Forwarded-For"] != nil || r.Header["Forwarded"] != nil || r.Header["X-Real-Ip"] != nil {
		return nil
	}
	return peer
}

func isText(s string) bool { return s != "" && utf8.ValidString(s) && !strings.Contains(s, "\x00") }
