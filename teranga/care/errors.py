"""How data care refuses."""


class CareError(Exception):
    """The message says what is wrong and how to mend it."""
