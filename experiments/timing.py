"""The CPU time of a call, for the experiments that time one beside a peer."""

import time


def shortest(repeats, function, *arguments):
    """The shortest CPU time of several calls, and the result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = function(*arguments)
        times.append(time.process_time() - start)
    return min(times), result
