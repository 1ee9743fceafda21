// Package clients tests the packages in db/clients and the programs in docs/examples. It has only tests.
//
// The conformance suite runs each demo as a real process on loopback. Every demo logs a line from inside its hash
// comparison, naming the hash as stored or dummy. The suite counts those lines, not what the gate says it allowed.
// The other tests install each package into a freshly generated app.
package clients
