// Package passkey runs the cryptography of WebAuthn's two ceremonies. It keeps no state: whether a challenge is
// live, whether a counter went back, and what an assertion earns are decided in SQL.
package passkey

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"
	"github.com/google/uuid"

	"github.com/pglatch/pglatch/db"
)

// Party is this server as WebAuthn's relying party.
type Party struct{ library *webauthn.WebAuthn }

// New returns the party whose pages are at origin, and that devices show by name.
func New(origin *url.URL, name string) (*Party, error) {
	if err := protocol.ValidateRPID(origin.Hostname()); err != nil {
		return nil, fmt.Errorf("passkeys need a domain in --public-url, not an address: %w", err)
	}
	library, err := webauthn.New(&webauthn.Config{
		RPID: origin.Hostname(), RPDisplayName: name, RPOrigins: []string{origin.String()},
		AuthenticatorSelection: protocol.AuthenticatorSelection{
			ResidentKey: protocol.ResidentKeyRequirementRequired, RequireResidentKey: protocol.ResidentKeyRequired(),
			// Not required: a key that cannot verify its user still serves as a second step.
			UserVerification: protocol.VerificationPreferred,
		},
		// Client libraries add extensions such as credProps unasked, and nothing here reads any.
		ExtensionsUnsolicitedOutputPolicy: protocol.UnsolicitedOutputPolicyIgnore,
	})
	if err != nil {
		return nil, err
	}
	return &Party{library}, nil
}

// CreationOptions starts a registration. It excludes the authenticators that hold the account's passkeys.
func (p *Party) CreationOptions(account uuid.UUID, email string, held []db.Passkey) (*protocol.CredentialCreation, error) {
	options, _, err := p.library.BeginRegistration(owner{id: account, email: email}, webauthn.WithExclusions(descriptors(held)))
	return options, err
}

// RequestOptions starts a sign-in with one of these passkeys or, given none, with any that the browser finds.
func (p *Party) RequestOptions(allowed []db.Passkey) (*protocol.CredentialAssertion, error) {
	options, _, err := p.library.BeginDiscoverableLogin(webauthn.WithAllowedCredentials(descriptors(allowed)))
	return options, err
}

// Register verifies a new credential against the challenge that it names, which the caller has checked.
// An error is a Fault.
func (p *Party) Register(account uuid.UUID, response *protocol.ParsedCredentialCreationData) (db.Passkey, error) {
	credential, err := p.library.CreateCredential(owner{id: account}, webauthn.SessionData{
		Challenge: response.Response.CollectedClientData.Challenge, UserID: account[:], CredParams: webauthn.CredentialParametersDefault(),
	}, response)
	if err != nil || len(credential.ID) == 0 {
		return db.Passkey{}, p.faultOf(err, response.Response.CollectedClientData, response.Response.AttestationObject.AuthData)
	}
	created := db.Passkey{
		ID: credential.ID, PublicKey: credential.PublicKey, SignCount: int64(credential.Authenticator.SignCount),
		BackupEligible: credential.Flags.BackupEligible, BackedUp: credential.Flags.BackupState,
		VerifiesUser: credential.Flags.UserVerified, Transports: []string{},
	}
	// The client can put any text in this list, so keep only names from the specification.
	for _, transport := range []string{"usb", "nfc", "ble", "smart-card", "hybrid", "internal"} {
		if slices.Contains(credential.Transport, protocol.AuthenticatorTransport(transport)) {
			created.Transports = append(created.Transports, transport)
		}
	}
	return created, nil
}

// Verify checks an assertion's origin, signature and user handle against the stored passkey, and against the
// challenge that it names, which the caller has checked. An error is a Fault.
func (p *Party) Verify(stored db.Passkey, response *protocol.ParsedCredentialAssertionData) error {
	signed := response.Response
	// The library refuses a change of this flag, which some password managers make. WebAuthn asks for that check only
	// where a policy depends on backups, and none here does.
	stored.BackupEligible = signed.AuthenticatorData.Flags.HasBackupEligible()
	_, err := p.library.ValidateLogin(
		owner{id: stored.AccountID, credentials: []webauthn.Credential{credentialOf(stored)}},
		webauthn.SessionData{Challenge: signed.CollectedClientData.Challenge, UserID: stored.AccountID[:]},
		response)
	switch {
	case err == nil:
		return nil
	case len(signed.UserHandle) > 0 && !bytes.Equal(signed.UserHandle, stored.AccountID[:]):
		return OtherAccount
	}
	return p.faultOf(err, signed.CollectedClientData, signed.AuthenticatorData)
}

func credentialOf(stored db.Passkey) webauthn.Credential {
	credential := webauthn.Credential{
		ID: stored.ID, PublicKey: stored.PublicKey,
		Flags: webauthn.CredentialFlags{BackupEligible: stored.BackupEligible, BackupState: stored.BackedUp},
	}
	for _, transport := range stored.Transports {
		credential.Transport = append(credential.Transport, protocol.AuthenticatorTransport(transport))
	}
	return credential
}

func descriptors(passkeys []db.Passkey) (list []protocol.CredentialDescriptor) {
	for _, stored := range passkeys {
		credential := credentialOf(stored)
		list = append(list, credential.Descriptor())
	}
	return list
}

// owner is an account as the library wants it.
type owner struct {
	id          uuid.UUID
	email       string
	credentials []webauthn.Credential
}

func (o owner) WebAuthnID() []byte                         { return o.id[:] }
func (o owner) WebAuthnName() string                       { return o.email }
func (o owner) WebAuthnDisplayName() string                { return o.email }
func (o owner) WebAuthnCredentials() []webauthn.Credential { return o.credentials }
