"""Why an agent's action did not take effect."""


class NotFoundError(Exception):
    pass


class OwnersOnlyError(Exception):
    """An agent has asked for what only an owner may do."""


class ConflictError(Exception):
    """Something happened first. The message says what."""


class TakenError(ConflictError):
    def __init__(self, agent: str) -> None:
        super().__init__(f"{agent} has this ticket")
        self.agent = agent


class ClosedError(ConflictError):
    def __init__(self) -> None:
        super().__init__("this ticket is closed")


class UnseenMessageError(ConflictError):
    def __init__(self) -> None:
        super().__init__("the customer has written since: read the new message, then close")


class DecidedError(ConflictError):
    def __init__(self, status: str, agent: str | None) -> None:
        super().__init__(f"this approval is already {status}" + (f", by {agent}" if agent else ""))
        self.status, self.agent = status, agent


class EditedError(ConflictError):
    def __init__(self) -> None:
        super().__init__("this was changed or removed since it was read")


class OptedOutError(ConflictError):
    def __init__(self) -> None:
        super().__init__("the customer has asked not to be written to")


class FileRefusedError(ConflictError):
    def __init__(self) -> None:
        super().__init__("this channel carries no files, or there is no room to keep this one")


class WindowClosedError(ConflictError):
    def __init__(self) -> None:
        super().__init__(
            "the channel's 24-hour window is closed, and no template is set to reopen it"
        )
