"""Errors whose message is written for the user. None of them knows about HTTP."""


class RadiofixError(Exception):
    """Something the user can put right; the message says what."""


class InputError(RadiofixError, ValueError):
    """A value passed to a call or sent in a request cannot be used."""


class SurveyError(RadiofixError):
    """A survey, or a file on its way to becoming one, cannot be used."""


class BundleError(RadiofixError):
    """A bundle is missing, damaged or of a kind this release cannot open."""
