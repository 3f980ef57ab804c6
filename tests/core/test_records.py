import numpy as np

from edge_tracker.core.records import CACHE_LINE, new_record, record_type


def test_large_fields_start_a_cache_line_at_any_depth():
    inner = record_type(flag=np.uint8, row=(np.int16, 129), count=np.int64)
    outer = record_type(flag=np.uint8, parts=(inner, 3), last=(np.int32, 100))
    for record in [new_record(outer) for _ in range(20)]:
        rows = [*record["parts"]["row"], record["last"]]
        assert [row.ctypes.data % CACHE_LINE for row in rows] == [0] * 4


def test_small_fields_are_packed_as_numpy_aligns_them():
    fields = {"flag": np.uint8, "count": np.int64, "pair": (np.int16, 3)}
    assert record_type(**fields) == np.dtype(list(fields.items()), align=True)
