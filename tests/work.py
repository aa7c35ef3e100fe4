"""How work grows with its input, counted in function calls, since a test is never timed."""

import cProfile

from classifier.caches import forgetting


def growth(work, size):
    """The calls of `work(4 * size)` over those of `work(size)`: about 4 if it is linear, and 16 if quadratic."""

    def calls(times):
        # What one size has read must not spare the other its work.
        with forgetting(), cProfile.Profile() as profile:
            work(times)
        return sum(each.callcount for each in profile.getstats())

    work(1)  # Fills the caches.
    return calls(4 * size) / calls(size)
