"""Print the account of an access token: verify_token.py ORIGIN JWKS_URL < token"""

import sys

import jwt


def account_of(token: str, origin: str, keys: jwt.PyJWKClient) -> str:
    claims = jwt.decode(
        token,
        keys.get_signing_key_from_jwt(token).key,
        algorithms=["ES256"],
        issuer=origin,
        audience=origin,
        options={"require": ["exp", "sub"]},
        leeway=30,  # Seconds. Without it, a slow clock here refuses a new token as issued in the future.
    )
    if jwt.get_unverified_header(token).get("typ") != "at+jwt":
        raise jwt.InvalidTokenError("not an access token")
    return str(claims["sub"])


if __name__ == "__main__":
    print(account_of(input(), sys.argv[1], jwt.PyJWKClient(sys.argv[2])))
