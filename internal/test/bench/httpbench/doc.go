// Package httpbench measures the real binary over HTTP: sign-ins a second, a known device during a flood, and
// whether the time of a refusal says why it was refused.
//
// Each benchmark runs once (-benchtime 1x) and prints a Markdown table. Its server and its durable PostgreSQL are
// private and on loopback, and share the machine's cores with the client. A benchmark fails only if it did not
// measure what it says, never for being slow.
package httpbench
