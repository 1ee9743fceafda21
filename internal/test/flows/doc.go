// Package flows follows what people do with a whole server, through HTTP: sign-in and sessions, sign-up and mailed
// links, second factors, imported hashes and metrics. It has only tests.
//
// PostgreSQL and the SMTP server are real, the range API is a stand-in, and all are on loopback. TOTP codes come from
// oathtool and passkeys from a software authenticator, so that neither shares a library with the server. The imported
// hashes come from other systems' libraries, by testdata/generate.py.
package flows
