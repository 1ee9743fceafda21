// Package link makes and checks the tokens in mailed links.
//
// A token is the id of a row in PostgreSQL and this server's signature of it. The row says what the link is for
// and whether it is still live; the signature is never stored, so a copy of the database holds no usable link.
package link

import (
	"encoding/base64"
	"net/url"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/internal/keyring"
)

// What a link is for, as SQL names it.
const (
	SignUp      = "sign_up"
	Reset       = "reset"
	Unlock      = "unlock"
	Invite      = "invite"
	EmailChange = "email_change"
	TakeBack    = "take_back"
)

// The pages that links open. Opening one spends nothing.
const (
	SetPasswordPath  = "/set-password"
	UnlockPath       = "/unlock-browser"
	InvitationPath   = "/invitation"
	ConfirmEmailPath = "/confirm-email"
	TakeBackPath     = "/take-back"
)

var paths = map[string]string{
	SignUp: SetPasswordPath, Reset: SetPasswordPath, Unlock: UnlockPath, Invite: InvitationPath, EmailChange: ConfirmEmailPath,
	TakeBack: TakeBackPath,
}

const keyPurpose = "mailed link"

var encoding = base64.RawURLEncoding.Strict()

// URL returns the link to mail.
func URL(keys *keyring.Ring, origin *url.URL, purpose string, id uuid.UUID) string {
	return origin.String() + paths[purpose] + "?token=" + encoding.EncodeToString(append(id[:], keys.Sign(keyPurpose, id[:])...))
}

// Verify returns the id in a token that one of the keys signed.
func Verify(keys *keyring.Ring, token string) (id uuid.UUID, ok bool) {
	raw, err := encoding.DecodeString(token)
	if err != nil || len(raw) < len(id) {
		return id, false
	}
	copy(id[:], raw)
	return id, keys.Verify(keyPurpose, id[:], raw[len(id):])
}
