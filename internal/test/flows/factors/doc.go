// Package factors has only tests. They follow TOTP, recovery codes, the PIN and passkeys through HTTP, against
// real PostgreSQL. Codes come from oathtool and passkeys from a software authenticator, so that neither shares a
// library with the server.
package factors
