import time
from concurrent.futures import ThreadPoolExecutor

import numba

from outfall.hydrology import compiled


def test_threads_that_start_together_all_cache_in_outfalls_folder(monkeypatch):
    def slow_njit(**_):
        time.sleep(0.02)
        return lambda kernel: numba.config.CACHE_DIR

    monkeypatch.setattr(numba, "njit", slow_njit)
    monkeypatch.setattr(compiled, "_kernels", {})
    before = numba.config.CACHE_DIR
    with ThreadPoolExecutor(4) as pool:
        folders = set(pool.map(compiled.compiled, [abs, min, max, sum]))
    assert (folders, numba.config.CACHE_DIR) == ({str(compiled._cache_folder())}, before)
