"""Files, threads, processes and progress."""
