import tracemalloc


def peak_megabytes(work):
    """The most that Python and numpy hold at once for it."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
