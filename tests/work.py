"""How work grows with its input, counted in function calls, since a test is never timed."""

import cProfile


def growth(work, size):
    """The calls of `work(4 * size)` over those of `work(size)`: about 4 if it is linear, and 16 if quadratic."""

    def calls(times):
        with cProfile.Profile() as profile:
            work(times)
        return sum(each.callcount for each in profile.getstats())

    work(1)  # Fills the caches.
    return calls(4 * size) / calls(size)
