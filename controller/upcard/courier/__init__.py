"""The process beside a table or a pool that fetches its edition and sends its records."""
