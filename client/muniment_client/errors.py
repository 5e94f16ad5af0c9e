"""What the client raises."""


class ClientError(Exception):
    """Its message names the cause and the remedy."""


class Unreachable(ClientError):
    pass


class Silent(Unreachable):
    """The time ran out, which unlike a closed port makes the caller wait."""


class Refused(ClientError):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code

    @property
    def blames_the_request(self) -> bool:
        """Sending the same again cannot help."""
        return self.status in (400, 413)
