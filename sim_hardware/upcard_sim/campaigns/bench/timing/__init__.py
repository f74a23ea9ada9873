"""A real table whose movements are timed, and the bare pipeline that it is set against."""
