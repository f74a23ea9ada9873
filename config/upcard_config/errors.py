class UserError(Exception):
    """A fault that a person can cure. Commands print its message, and never a traceback.

    The message names the place, the cause and the remedy.
    """
