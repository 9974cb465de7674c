"""Errors whose message is written for the user and names the cause."""


class CrowdqcError(ValueError):
    """The input or a setting is wrong. Nothing was changed."""


class MalformedAnswer(CrowdqcError):
    """One answer cannot be read as its question's kind."""
