// @ts-check
// Prints the account of an access token: node verify-token.js ORIGIN JWKS_URL < token
import { text } from "node:stream/consumers";
import { createRemoteJWKSet, jwtVerify } from "jose";

const [origin, jwksURL] = process.argv.slice(2);
const keys = createRemoteJWKSet(new URL(jwksURL)); // Make it once: it caches the keys.

const { payload } = await jwtVerify((await text(process.stdin)).trim(), keys, {
  algorithms: ["ES256"],
  typ: "at+jwt",
  issuer: origin,
  audience: origin,
  requiredClaims: ["exp", "sub"],
  clockTolerance: 30, // Seconds by which this clock and the server's may differ.
});
console.log(payload.sub);
