openapi: 3.0.3
info:
  title: Latch
  version: "1"
  description: |
    Sign-in on a gate that lives in PostgreSQL. Every error is an RFC 9457 problem document; branch on its code.

    A route that takes a session and a password counts that password like a sign-in. If the account has a second step
    that the session has not taken in the last 5 minutes, it answers 403 SECOND_FACTOR_REQUIRED. Take the step with that
    pendingToken, which gives a new session, and ask again. That password is also looked up in breaches. A breached one
    gets the usual 401, and its owner is mailed a reset link.

    In any code or PIN, digits of every script and full-width letters count as ASCII. Spaces, dashes and invisible
    formatting are ignored.

paths:
  /login:
    post:
      operationId: login
      summary: Trade an email and password for a session and an access token
      description: >-
        Sets the session and device cookies. Unknown, wrong, locked and disabled all get the same 401. Under siege a new
        browser gets 429 VERIFICATION_REQUIRED, whatever the email; offer it /unlock/request or a passkey. A right
        password from a browser and an address that the account has never used gets 403 SECOND_FACTOR_REQUIRED with the
        method mail, and its owner is mailed a code for /login/mail.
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
  /login/mail:
    post:
      operationId: loginWithMailCode
      summary: Finish a sign-in with a mailed code
      description: >-
        A code looks like K7QM-2XPD-9RTB, in any case, and works once within 24 hours. Wrong codes lock nothing, and leave
        the pending token good. It is no second factor, so the token's amr is pwd.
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
        "503": {$ref: "#/components/responses/Wait"}
  /login/mail/resend:
    post:
      operationId: resendMailCode
      summary: Mail another code for a sign-in that awaits one
      description: Earlier codes stay good.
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
        "202":
          description: sent is false if three codes from the last hour are still unused.
          content:
            application/json:
              schema:
                type: object
                required: [sent, detail]
                properties:
                  sent: {type: boolean}
                  detail: {type: string}
        "400": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "503": {$ref: "#/components/responses/Wait"}
  /token:
    post:
      operationId: token
      summary: Get a new access token for the session in the cookie
      description: A bearer token cannot renew itself.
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
      description: The address must be at most 254 bytes, with no empty label in its domain.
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
      summary: Spend a sign-up, invitation or reset link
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
  /account/take-back:
    post:
      operationId: takeBack
      summary: Spend the link in a notice, which undoes what followed one sign-in
      description: >-
        Restores the email, removes the factors added since, ends every session and sets the password. Sets the device
        cookie and signs nobody in. A refused password leaves the link good.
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
      description: >-
        Replaces the session and device cookies. The old session cookie always ends, and only a request that carried it
        gets the new one. A client that sent just an access token keeps that token, and signs in again when it expires.
        A second step is asked for only if the session has never taken one. currentPassword is not looked up in
        breaches. A newPassword that equals it gets PASSWORD_GUESSABLE.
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
      summary: Mail a link and a code, either of which makes a browser a known device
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
      summary: Spend the link or the code of an unlock mail or a lock notice, which makes this browser a known device
      description: >-
        Send the link's token, or else email and code. Spending one leaves the other good. A wrong code gets the same 401
        whoever the email belongs to.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              anyOf: [{required: [token]}, {required: [email, code]}]
              properties:
                token: {type: string}
                email: {$ref: "#/components/schemas/Email"}
                code: {type: string}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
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
        A URL that has a backslash, or is over 3,000 characters when escaped, returns to the app's front page. A request
        spends no quota, and counts as a use of the session.


        Every method is answered alike, and a body is ignored. A proxy may append the app's path and query, as Envoy does
        with the path_prefix /auth. That implies redirect=true, and the URL to return to is then made with Host. The
        proxy must pass Cookie, and should pass Accept, Sec-Fetch-Mode, X-Forwarded-For and X-Forwarded-Proto.


        A CORS preflight has no cookies and gets 401, so the proxy must answer it without asking.
      security: [{session: []}, {domain: []}]
      parameters:
        - {name: redirect, in: query, description: Answer a request for a page with 302 in place of 401., schema: {type: boolean}}
      responses:
        "200":
          description: Signed in.
          headers:
            Remote-User: {description: The account's id., schema: {type: string, format: uuid}}
            Remote-Email: {description: 'Its email, with % and all but visible ASCII percent-encoded.', schema: {type: string}}
        "302":
          description: Not signed in and opening a page, with redirect=true.
          headers:
            Location: {description: The sign-in page., schema: {type: string}}
        "401":
          description: Not signed in.
          headers:
            Location: {description: The sign-in page., schema: {type: string}}
            Latch-Redirect: {description: 'Whether to redirect there. False for a script, an asset or a WebSocket.', schema: {type: boolean}}
        "403": {description: The domain cookies are those of more than one account. Clearing the browser's cookies mends that.}
        "503": {description: Latch could not decide.}
  /login/totp:
    post:
      operationId: loginWithTOTP
      summary: Finish a sign-in with a code from an authenticator app
      description: >-
        The token's amr is pwd, otp and mfa. A code is SHA-1, six digits and 30 seconds, with one step of drift each
        way. A step is accepted once, and never after a later one; the code that confirmed the enrolment counts.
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
      description: >-
        The token's amr is pwd, recovery and mfa. A code has 120 random bits, is stored as its SHA-256 and works once,
        in upper or lower case. It lifts a block on TOTP.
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
      description: Nothing changes until /totp/confirm.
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
      description: Call it within 15 minutes of /totp/enroll, from the same session.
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
      description: Gives ten new codes, and ends the old ones.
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
      description: A token from /token never has it. Wrong PINs count under the pin policy.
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
      description: It goes on while the breach source is unavailable.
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
      description: >-
        No email is typed. A challenge lasts 5 minutes and one answer. An address, or a known device, may ask for as
        many as the login policy's address_limit.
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
      description: >-
        The token's amr is passkey and mfa, with pwd too after a pendingToken. A passkey that verified its user needs no
        pendingToken, and then clears the failures of this browser's budget. One that did not verify its user when it
        was added must do so once as a second step before it can sign in alone, since a thief could have set its PIN. A
        counter that does not go up is refused and logged as a possible clone, unless it is always 0, as with synced
        passkeys.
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
      description: An account may have 20. At that number the answer is 409, before a device makes another.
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
                name: {type: string, description: Its first 60 characters are kept. The account page can rename it.}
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
      description: >-
        Ends the other sessions that a passkey opened, or all others if the account stores over 1,000. Removing the last
        passkey also ends the requirement for one. It goes on while the breach source is unavailable.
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
      summary: Whether the database is migrated and can record an attempt
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        "503": {$ref: "#/components/responses/Wait"}

components:
  securitySchemes:
    domain:
      type: apiKey
      in: cookie
      name: __Secure-latch_auth
      description: >-
        Set with --cookie-domain, and good for /auth alone. Named latch_auth where the origin is http. It ends with the
        session or a change of password. A session that lacks it gets it on its next visit to Latch.
    bearer: {type: http, scheme: bearer, bearerFormat: JWT}
    session:
      type: apiKey
      in: cookie
      name: __Host-latch_session
      description: Named latch_session where the origin is http.

  headers:
    RateLimit:
      description: >-
        What is left of the quota of this address, or this known device, for this login, as in
        "10-in-15min"; r=9; t=900. r is the attempts left, and t the seconds until it refills. The form is that of
        draft-ietf-httpapi-ratelimit-headers-08. It says nothing of the account's failures.
      schema: {type: string}
    RateLimitPolicy:
      description: 'That quota, as in "10-in-15min"; q=10; w=900. q is its size, and w its window in seconds.'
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
      description: The newest 100, or as many as max_sessions if that is higher.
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
      description: >-
        Where the mailed link leads after sign-in, in any browser. At most 2,048 bytes, on this origin or an allowed
        one. The origin is checked again when the link is used.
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
        address: {type: string, nullable: true, description: Of the session that added it. Null if unknown.}
        userAgent: {type: string, nullable: true}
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
    Password:
      type: string
      format: password
      maxLength: 1024
      description: A new one needs 15 characters, counted in code points after NFC.
    Token:
      type: object
      additionalProperties: false
      required: [accessToken, tokenType, expiresIn, expiresAt]
      properties:
        accessToken:
          type: string
          description: >-
            An ES256 JWT (RFC 9068) that lasts 15 minutes. sub is the account's id and sid the session's. amr lists how
            the person signed in, and auth_time is when; a refresh keeps both. iss, aud and client_id are the origin.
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
        pendingToken: {type: string, description: "With SECOND_FACTOR_REQUIRED. It lasts one success and 5 minutes, or 15 for mail."}
        methods: {type: array, items: {type: string, enum: [totp, passkey, recovery, mail]}}
    Code:
      type: string
      description: |
        | Status | Code | When |
        | --- | --- | --- |
        | 400 | INVALID_REQUEST | Malformed JSON, a missing field, a NUL, broken Unicode, an email that is blank or over 320 characters, or a password over 1,024. Nothing is counted |
        | 400 | INVALID_TOKEN | A link or pending token is forged, used or expired |
        | 401 | INVALID_CREDENTIALS | The email is unknown, the password wrong or breached, or the account locked or disabled. All get the same bytes, no sooner than the response floor. The text is the policy's |
        | 401 | INVALID_CODE, INVALID_PIN, INVALID_PASSKEY | It is wrong, or has been used |
        | 401 | UNAUTHENTICATED | There is no live session |
        | 403 | CROSS_ORIGIN | A browser posted from an origin that is neither --public-url nor allowed |
        | 403 | SECOND_FACTOR_REQUIRED | The password was right. See pendingToken and methods |
        | 403 | BLOCKED | The caller is known, and has reached the policy's max_failures |
        | 403 | SIGN_UP_DISABLED | The server runs with --disable-sign-up |
        | 404 | NOT_FOUND | There is no such route, factor or session |
        | 405 | METHOD_NOT_ALLOWED | Allow lists the methods |
        | 409 | CONFLICT | The change does not fit the account, such as a first PIN where there is one |
        | 413 | REQUEST_TOO_LARGE | The body is over 64 KiB |
        | 422 | PASSWORD_TOO_SHORT, PASSWORD_GUESSABLE, PASSWORD_BREACHED | A new password is refused. No attempt or link is spent |
        | 429 | ACCOUNT_LOCKED, CODE_LOCKED, PIN_LOCKED | Someone already identified gave that secret during its lock. It was not read. See retryAfterSeconds and lockedUntil |
        | 429 | RATE_LIMITED | A rate limit, a ban, or a pause that the policy reveals. See Retry-After |
        | 429 | VERIFICATION_REQUIRED | A new browser during a siege, whatever the email. Offer /unlock/request or a passkey, or see Retry-After |
        | 503 | UNAVAILABLE | The database or a needed breach check is down, or the server is overloaded. See Retry-After. Overload costs nobody an attempt. While the breach check is down a wrong password gets this too, and is counted |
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
