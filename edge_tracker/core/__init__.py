"""The trackers in integers: numba loops that allocate nothing and do no I/O. A name ending in _qN has N fraction bits."""
