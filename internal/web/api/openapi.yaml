openapi: 3.0.3
info:
  title: Latch
  version: "1"
  description: Sign-in on a gate that lives in PostgreSQL. Every error is an RFC 9457 problem document; branch on its code.

paths:
  /login:
    post:
      operationId: login
      summary: Trade an email and password for a session and an access token
      description: >-
        Sets the session and device cookies. Unknown, wrong, locked and disabled all get the same 401. Under siege a new
        browser gets 429 VERIFICATION_REQUIRED, whatever the email; offer it /unlock/request or a passkey.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [email, password]
              properties:
                email: {$ref: "#/components/schemas/Email"}
                password: {$ref: "#/components/schemas/Password"}
      responses:
        "200": {$ref: "#/components/responses/Token"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /token:
    post:
      operationId: token
      summary: Get a new access token for the session in the cookie
      security: [{session: []}]
      responses:
        "200": {$ref: "#/components/responses/Token"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "503": {$ref: "#/components/responses/Wait"}
  /logout:
    post:
      operationId: logout
      summary: End the session
      security: [{bearer: []}, {session: []}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "503": {$ref: "#/components/responses/Wait"}
  /me:
    get:
      operationId: me
      summary: Say who is signed in
      security: [{bearer: []}, {session: []}]
      responses:
        "200":
          description: The account.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [id, email]
                properties:
                  id: {type: string, format: uuid}
                  email: {type: string}
        "401": {$ref: "#/components/responses/Problem"}
        "503": {$ref: "#/components/responses/Wait"}
  /register:
    post:
      operationId: register
      summary: Mail a link behind which a new account chooses its password
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [email]
              properties:
                email: {$ref: "#/components/schemas/Email"}
                return: {$ref: "#/components/schemas/Return"}
      responses:
        "202": {$ref: "#/components/responses/Mailed"}
        "400": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /password/reset:
    post:
      operationId: resetPassword
      summary: Mail a link that sets a new password
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [email]
              properties:
                email: {$ref: "#/components/schemas/Email"}
                return: {$ref: "#/components/schemas/Return"}
      responses:
        "202": {$ref: "#/components/responses/Mailed"}
        "400": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /password/set:
    post:
      operationId: setPassword
      summary: Spend a sign-up or reset link
      description: Sets the device cookie and signs nobody in. A refused password leaves the link good.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [token, password]
              properties:
                token: {type: string}
                password: {$ref: "#/components/schemas/Password"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "422": {$ref: "#/components/responses/Problem"}
        "503": {$ref: "#/components/responses/Wait"}
  /password/change:
    post:
      operationId: changePassword
      summary: Change the password, and end every other session
      description: Replaces the session and device cookies.
      security: [{bearer: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [currentPassword, newPassword]
              properties:
                currentPassword: {$ref: "#/components/schemas/Password"}
                newPassword: {$ref: "#/components/schemas/Password"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "422": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /unlock/request:
    post:
      operationId: requestUnlock
      summary: Mail a link that makes a browser a known device
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [email]
              properties:
                email: {$ref: "#/components/schemas/Email"}
                return: {$ref: "#/components/schemas/Return"}
      responses:
        "202": {$ref: "#/components/responses/Mailed"}
        "400": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /unlock:
    post:
      operationId: unlock
      summary: Spend an unlock link, which makes this browser a known device
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [token]
              properties:
                token: {type: string}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "503": {$ref: "#/components/responses/Wait"}
  /email/change:
    post:
      operationId: changeEmail
      summary: Mail a new address a link that makes it the account's email
      description: The answer is the same whoever has that address. An earlier link ends, and the present address is told.
      security: [{bearer: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [password, email]
              properties:
                password: {$ref: "#/components/schemas/Password"}
                email: {$ref: "#/components/schemas/Email"}
      responses:
        "202": {$ref: "#/components/responses/Mailed"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /email/confirm:
    post:
      operationId: confirmEmail
      summary: Spend the link that went to a new address, which changes the email
      description: Sessions, factors and known devices stay, and this browser becomes a known device.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [token]
              properties:
                token: {type: string}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "503": {$ref: "#/components/responses/Wait"}
  /auth:
    get:
      operationId: forwardAuth
      summary: Tell a proxy who is signed in
      description: >-
        Takes the session cookie or the cookie of --cookie-domain, and ignores Authorization. The URL to return to is in
        X-Original-URL, or in X-Forwarded-Proto, -Host and -Uri. Refusals are plain text, which a proxy may show.
      security: [{session: []}, {domain: []}]
      parameters:
        - {name: redirect, in: query, description: Answer 302 in place of 401., schema: {type: boolean}}
      responses:
        "200":
          description: Signed in.
          headers:
            Remote-User: {description: The account's id., schema: {type: string, format: uuid}}
            Remote-Email: {description: 'Its email, with % and all but visible ASCII percent-encoded.', schema: {type: string}}
        "302":
          description: Not signed in, with redirect=true.
          headers:
            Location: {description: The sign-in page., schema: {type: string}}
        "401":
          description: Not signed in.
          headers:
            Location: {description: The sign-in page., schema: {type: string}}
        "403": {description: The domain cookies are those of more than one account.}
        "503": {description: Latch could not decide.}
  /login/totp:
    post:
      operationId: loginWithTOTP
      summary: Finish a sign-in with a code from an authenticator app
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [pendingToken, code]
              properties:
                pendingToken: {type: string}
                code: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Token"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /login/recovery:
    post:
      operationId: loginWithRecoveryCode
      summary: Finish a sign-in with a recovery code
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [pendingToken, code]
              properties:
                pendingToken: {type: string}
                code: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Token"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /totp/enroll:
    post:
      operationId: enrollTOTP
      summary: Get a TOTP secret for this session to confirm
      security: [{bearer: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [password]
              properties:
                password: {$ref: "#/components/schemas/Password"}
      responses:
        "200": {$ref: "#/components/responses/Enrolment"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /totp/confirm:
    post:
      operationId: confirmTOTP
      summary: Turn TOTP on
      security: [{bearer: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [code]
              properties:
                code: {type: string}
      responses:
        "200": {$ref: "#/components/responses/RecoveryCodes"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /totp/remove:
    post:
      operationId: removeTOTP
      summary: Turn TOTP off
      security: [{bearer: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [password]
              properties:
                password: {$ref: "#/components/schemas/Password"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /recovery-codes:
    post:
      operationId: replaceRecoveryCodes
      summary: Replace the recovery codes
      security: [{bearer: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [password]
              properties:
                password: {$ref: "#/components/schemas/Password"}
      responses:
        "200": {$ref: "#/components/responses/RecoveryCodes"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "409": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /pin:
    post:
      operationId: setPIN
      summary: Set a first PIN with password, or change it with currentPin
      security: [{bearer: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [pin]
              properties:
                pin: {$ref: "#/components/schemas/PIN"}
                password: {$ref: "#/components/schemas/Password"}
                currentPin: {$ref: "#/components/schemas/PIN"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "409": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /pin/verify:
    post:
      operationId: verifyPIN
      summary: Get an access token whose amr has pin
      security: [{bearer: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [pin]
              properties:
                pin: {$ref: "#/components/schemas/PIN"}
      responses:
        "200": {$ref: "#/components/responses/Token"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /pin/remove:
    post:
      operationId: removePIN
      summary: Remove the PIN and its lock
      security: [{bearer: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [password]
              properties:
                password: {$ref: "#/components/schemas/Password"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /factors:
    get:
      operationId: factors
      summary: List what protects the account
      security: [{bearer: []}, {session: []}]
      responses:
        "200": {$ref: "#/components/responses/Factors"}
        "401": {$ref: "#/components/responses/Problem"}
        "503": {$ref: "#/components/responses/Wait"}
  /sessions:
    get:
      operationId: sessions
      summary: List the live sessions, newest first
      security: [{bearer: []}, {session: []}]
      responses:
        "200": {$ref: "#/components/responses/Sessions"}
        "401": {$ref: "#/components/responses/Problem"}
        "503": {$ref: "#/components/responses/Wait"}
  /sessions/remove:
    post:
      operationId: removeSessions
      summary: End the session with this id or, with allOthers, every other
      security: [{bearer: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [password]
              properties:
                password: {$ref: "#/components/schemas/Password"}
                id: {type: string, format: uuid}
                allOthers: {type: boolean}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /webauthn/login/options:
    get:
      operationId: passkeyOptions
      summary: Start a sign-in with any passkey
      responses:
        "200": {$ref: "#/components/responses/Options"}
        "404": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
    post:
      operationId: pendingPasskeyOptions
      summary: Start a second step with one of the account's passkeys
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [pendingToken]
              properties:
                pendingToken: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Options"}
        "400": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /webauthn/login/verify:
    post:
      operationId: loginWithPasskey
      summary: Sign in with an assertion, as its toJSON() gives it
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id, rawId, type, response]
              properties:
                id: {type: string}
                rawId: {type: string}
                type: {type: string}
                response: {type: object}
                pendingToken: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Token"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "503": {$ref: "#/components/responses/Wait"}
  /webauthn/register/options:
    post:
      operationId: beginPasskey
      summary: Start adding a passkey
      security: [{bearer: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [password]
              properties:
                password: {$ref: "#/components/schemas/Password"}
      responses:
        "200": {$ref: "#/components/responses/Options"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "409": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /webauthn/register/verify:
    post:
      operationId: finishPasskey
      summary: Add a credential, as its toJSON() gives it
      security: [{bearer: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id, rawId, type, response]
              properties:
                id: {type: string}
                rawId: {type: string}
                type: {type: string}
                response: {type: object}
                name: {type: string}
      responses:
        "201": {$ref: "#/components/responses/Passkey"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "409": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "503": {$ref: "#/components/responses/Wait"}
  /webauthn/remove:
    post:
      operationId: removePasskey
      summary: Remove a passkey
      security: [{bearer: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [password, id]
              properties:
                password: {$ref: "#/components/schemas/Password"}
                id: {type: string}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /webauthn/require:
    post:
      operationId: requirePasskey
      summary: Set whether the password must be followed by a passkey
      description: recoveryCodes is empty unless the account needed some and had none.
      security: [{bearer: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [password, required]
              properties:
                password: {$ref: "#/components/schemas/Password"}
                required: {type: boolean}
      responses:
        "200": {$ref: "#/components/responses/RecoveryCodes"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "409": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/Wait"}
        "503": {$ref: "#/components/responses/Wait"}
  /.well-known/jwks.json:
    get:
      operationId: keys
      summary: The public keys that verify access tokens
      responses:
        "200":
          description: A JSON Web Key Set, the signing key first.
          content:
            application/json:
              schema:
                type: object
                required: [keys]
                properties:
                  keys: {type: array, minItems: 1, items: {$ref: "#/components/schemas/Key"}}
  /openapi.yaml:
    get:
      operationId: openapi
      summary: This document
      responses:
        "200":
          description: OpenAPI 3.0.
          content:
            application/yaml: {}
  /healthz:
    get:
      operationId: health
      summary: Whether the process is up
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
  /readyz:
    get:
      operationId: ready
      summary: Whether the database is migrated and could commit a claim
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        "503": {$ref: "#/components/responses/Wait"}

components:
  securitySchemes:
    domain:
      type: apiKey
      in: cookie
      name: __Secure-latch_auth
      description: Set with --cookie-domain, and good for /auth alone. Named latch_auth where the origin is http.
    bearer: {type: http, scheme: bearer, bearerFormat: JWT}
    session:
      type: apiKey
      in: cookie
      name: __Host-latch_session
      description: Named latch_session where the origin is http.

  headers:
    RateLimit:
      description: 'What is left of this address''s quota for this login, as in "10-in-15min"; r=9; t=900.'
      schema: {type: string}
    RateLimitPolicy:
      description: 'That quota, as in "10-in-15min"; q=10; w=900.'
      schema: {type: string}

  responses:
    Done:
      description: Done.
    Mailed:
      description: The same answer whoever the email belongs to.
      content:
        application/json:
          schema:
            type: object
            required: [detail]
            properties:
              detail: {type: string}
    Enrolment:
      description: A secret for an authenticator app.
      content:
        application/json:
          schema:
            type: object
            required: [secret, uri, qrCode]
            properties:
              secret: {type: string}
              uri: {type: string}
              qrCode: {type: string, description: A data URL of a PNG.}
    RecoveryCodes:
      description: Codes that are shown only this once.
      content:
        application/json:
          schema:
            type: object
            required: [recoveryCodes]
            properties:
              recoveryCodes: {type: array, items: {type: string}}
    Options:
      description: WebAuthn options, for parseCreationOptionsFromJSON or parseRequestOptionsFromJSON.
      content:
        application/json:
          schema:
            type: object
            required: [publicKey]
            properties:
              publicKey: {type: object}
    Factors:
      description: The account's factors.
      content:
        application/json:
          schema:
            type: object
            required: [totp, pin, recoveryCodesLeft, passkeyRequired, passkeys]
            properties:
              totp: {type: boolean}
              pin: {type: boolean}
              recoveryCodesLeft: {type: integer}
              passkeyRequired: {type: boolean}
              passkeys: {type: array, items: {$ref: "#/components/schemas/Passkey"}}
    Sessions:
      description: The newest 100.
      content:
        application/json:
          schema:
            type: object
            required: [sessions]
            properties:
              sessions: {type: array, items: {$ref: "#/components/schemas/Session"}}
    Passkey:
      description: The new passkey.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Passkey"}
    Healthy:
      description: It is.
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: {type: string, enum: [ok]}
    Token:
      description: An access token.
      headers:
        RateLimit: {$ref: "#/components/headers/RateLimit"}
        RateLimit-Policy: {$ref: "#/components/headers/RateLimitPolicy"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Token"}
    Problem:
      description: Refused.
      headers:
        RateLimit: {$ref: "#/components/headers/RateLimit"}
        RateLimit-Policy: {$ref: "#/components/headers/RateLimitPolicy"}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Wait:
      description: Refused for now.
      headers:
        Retry-After:
          description: Seconds to wait.
          required: true
          schema: {type: integer, minimum: 1}
        RateLimit: {$ref: "#/components/headers/RateLimit"}
        RateLimit-Policy: {$ref: "#/components/headers/RateLimitPolicy"}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}

  schemas:
    Return:
      type: string
      description: Where the mailed link leads after sign-in. At most 2,048 bytes, on this origin or an allowed one.
    Email: {type: string, minLength: 1, maxLength: 320}
    PIN: {type: string, description: "Six digits, of any script. Spaces and dashes are ignored."}
    Passkey:
      type: object
      required: [id, name, backedUp, createdAt, lastUsedAt]
      properties:
        id: {type: string}
        name: {type: string}
        backedUp: {type: boolean}
        createdAt: {type: string, format: date-time}
        lastUsedAt: {type: string, format: date-time, nullable: true}
    Session:
      type: object
      required: [id, current, createdAt, lastUsedAt, methods, address, userAgent]
      properties:
        id: {type: string, format: uuid}
        current: {type: boolean}
        createdAt: {type: string, format: date-time}
        lastUsedAt: {type: string, format: date-time, nullable: true, description: Up to a minute behind. Null if unknown.}
        methods: {type: array, items: {type: string}}
        address: {type: string, nullable: true}
        userAgent: {type: string}
    Password: {type: string, format: password, maxLength: 1024}
    Token:
      type: object
      additionalProperties: false
      required: [accessToken, tokenType, expiresIn, expiresAt]
      properties:
        accessToken: {type: string, description: An ES256 JWT.}
        tokenType: {type: string, enum: [Bearer]}
        expiresIn: {type: integer, minimum: 0, description: Whole seconds left.}
        expiresAt: {type: string, format: date-time, description: The token's exp.}
    Key:
      type: object
      additionalProperties: false
      required: [kty, crv, alg, use, kid, x, "y"]
      properties:
        kty: {type: string, enum: [EC]}
        crv: {type: string, enum: [P-256]}
        alg: {type: string, enum: [ES256]}
        use: {type: string, enum: [sig]}
        kid: {type: string}
        x: {type: string}
        "y": {type: string}
    Problem:
      type: object
      additionalProperties: false
      required: [type, title, status, code, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        code: {$ref: "#/components/schemas/Code"}
        detail: {type: string, minLength: 1, description: Text to show a person.}
        retryAfterSeconds: {type: integer, minimum: 1, description: Only for a lock that the caller may know of.}
        lockedUntil: {type: string, format: date-time, description: When that lock ends.}
        pendingToken: {type: string, description: With SECOND_FACTOR_REQUIRED. It lasts 5 minutes and one success.}
        methods: {type: array, items: {type: string, enum: [totp, passkey, recovery]}}
    Code:
      type: string
      enum:
        - INVALID_REQUEST
        - INVALID_CREDENTIALS
        - UNAUTHENTICATED
        - ACCOUNT_LOCKED
        - SECOND_FACTOR_REQUIRED
        - INVALID_CODE
        - CODE_LOCKED
        - INVALID_PIN
        - PIN_LOCKED
        - INVALID_PASSKEY
        - CONFLICT
        - BLOCKED
        - INVALID_TOKEN
        - SIGN_UP_DISABLED
        - PASSWORD_TOO_SHORT
        - PASSWORD_BREACHED
        - PASSWORD_GUESSABLE
        - CROSS_ORIGIN
        - NOT_FOUND
        - METHOD_NOT_ALLOWED
        - REQUEST_TOO_LARGE
        - RATE_LIMITED
        - VERIFICATION_REQUIRED
        - UNAVAILABLE
