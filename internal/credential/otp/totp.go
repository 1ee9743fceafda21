// Package otp computes one-time codes: TOTP, and the recovery codes that stand in for it.
// It only says whether a code matches. That each is accepted once is up to SQL.
package otp

import (
	"bytes"
	"crypto/rand"
	"encoding/base32"
	"fmt"
	"image/png"
	"net/url"
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/hotp"
)

// SHA-1, 6 digits and 30 seconds are the library's defaults, and all that many authenticator apps can do.
const (
	stepSeconds = 30
	secretBytes = 20
	qrPixels    = 456
)

var base32Text = base32.StdEncoding.WithPadding(base32.NoPadding)

// Enrolment is a TOTP secret in the forms that an authenticator app takes.
type Enrolment struct {
	Secret, URI string
	// QR is a PNG of the URI.
	QR []byte
}

// NewSecret returns a random TOTP secret.
func NewSecret() []byte { return random(secretBytes) }

// Enrol describes a secret for the app of this email at this service.
func Enrol(secret []byte, service, email string) (Enrolment, error) {
	label := fmt.Sprintf("%.100s", email) // The longest emails would not fit in a QR code.
	// The library's own URI leaves "&" and "+" in the issuer unescaped.
	key, err := otp.NewKeyFromURL(fmt.Sprintf("otpauth://totp/%s:%s?algorithm=SHA1&digits=6&issuer=%s&period=%d&secret=%s",
		escape(service), url.PathEscape(label), escape(service), stepSeconds, base32Text.EncodeToString(secret)))
	if err != nil {
		return Enrolment{}, err
	}
	image, err := key.Image(qrPixels, qrPixels)
	if err != nil {
		return Enrolment{}, err
	}
	var qr bytes.Buffer
	err = png.Encode(&qr, image)
	return Enrolment{Secret: key.Secret(), URI: key.URL(), QR: qr.Bytes()}, err
}

// escape writes a space as %20, since some apps would show a plus sign.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// Step returns the time step whose code this is, allowing one step of drift each way.
func Step(secret []byte, code string, now time.Time) (step int64, matched bool) {
	code = Plain(code)
	current := now.Unix() / stepSeconds
	for candidate := max(current-1, 0); candidate <= current+1; candidate++ {
		if hotp.Validate(code, uint64(candidate), base32Text.EncodeToString(secret)) {
			step, matched = candidate, true
		}
	}
	return step, matched
}

func random(length int) []byte {
	value := make([]byte, length)
	_, _ = rand.Read(value) // It never returns an error.
	return value
}
