package passkey

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/go-webauthn/webauthn/protocol"
)

// A Fault is why a response was refused. It holds nothing that the client sent, so it is fit for a log or a label.
type Fault string

func (f Fault) Error() string { return string(f) }

// The faults are results in the log and the metrics.
const (
	BadSignature Fault = "wrong"
	WrongOrigin  Fault = "wrong_origin"
	UserAbsent   Fault = "user_absent"
	OtherAccount Fault = "other_account"
	Malformed    Fault = "malformed"
)

// faultOf names the cause of a refusal by the library, whose errors give most causes the same type.
func (p *Party) faultOf(err error, client protocol.CollectedClientData, signed protocol.AuthenticatorData) Fault {
	party := sha256.Sum256([]byte(p.library.Config.RPID))
	refusal, _ := errors.AsType[*protocol.Error](err)
	switch {
	case refusal != nil && refusal.Type == protocol.ErrAssertionSignature.Type:
		return BadSignature
	case !slices.Contains(p.library.Config.RPOrigins, client.Origin), client.CrossOrigin, !bytes.Equal(signed.RPIDHash, party[:]):
		return WrongOrigin
	case !signed.Flags.HasUserPresent():
		return UserAbsent
	}
	return Malformed
}
