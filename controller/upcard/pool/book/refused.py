class Refused(Exception):
    """A request or a change is not carried out. `code` is stable, and `message` is a sentence."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
