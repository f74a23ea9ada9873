"""Long records for the benchmarks, made by repeating rounds that were really played."""
