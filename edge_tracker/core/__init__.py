"""The trackers in integers: numba loops that allocate nothing. A name ending in _qN has N fraction bits."""
