"""What everything else stands on: compilation, threads, memory, errors and files."""
