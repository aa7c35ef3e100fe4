"""Python loads this into each process that a test starts. Most live for two seconds, a good part of them spent
searching the imported libraries for reference cycles."""

import atexit
import gc

gc.set_threshold(100_000)
atexit.register(gc.freeze)
