"""What can go wrong. A refusal is no error: it is a Verdict."""


class LatchError(Exception):
    """The password was not accepted, and nobody may be signed in."""


class BadInput(LatchError):
    """A login or password that cannot be checked. Answer 400."""


class Unavailable(LatchError):
    """The gate gave no answer. Answer 503."""


class Misconfigured(Unavailable):
    """The gate will give no answer until an operator acts. The message says how."""
