// Package browser holds tests only. They drive headless Chromium, with its virtual authenticator, against a
// real server and database.
//
// A test finds fields by their labels and buttons by their words, as a person does. Every test also fails on a script
// error, a breach of the Content-Security-Policy, or a request to an origin that the test did not start.
// Replies come late and the back/forward cache is on, as they are for people.
package browser
