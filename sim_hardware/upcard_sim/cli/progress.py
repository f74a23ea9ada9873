from rich.console import Console
from rich.progress import Progress, ProgressColumn


def progress_bar(*extra_columns: ProgressColumn) -> Progress:
    """On standard error, and only if that is a terminal, so that it never mixes with a result."""
    errors = Console(stderr=True)
    columns = (*Progress.get_default_columns(), *extra_columns)
    return Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
