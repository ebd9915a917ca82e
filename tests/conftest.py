import os

from hypothesis import settings

os.environ.setdefault("MPLBACKEND", "agg")
for pool in ("OMP", "OPENBLAS"):  # the tests themselves run in parallel
    os.environ.setdefault(f"{pool}_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
