"""Sixteen integers as one value in a kernel, which becomes NEON, SSE or AVX code with the same results on each.

numba widens scalar arithmetic to 64 bits, and leaves short loops scalar. Lanes keep their width, and wrap round on
overflow. They take `+ - * & | << >>`, `min` and `max`, with lanes of the same type or with an integer on the right.
"""

import operator
import platform
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_jitable, register_model, type_callable

LANES = 16
# Only x86 multiplies and adds neighbours in one instruction. The order of an integer sum does not change it.
ADDS_NEIGHBOURS = platform.machine().lower() in ("x86_64", "amd64")
TERMS = 4  # `add_weighted` takes this many values at a time.
SHARING_LANES = 4  # In `load_picked`, this many lanes take their bytes from one run.

Lanes: TypeAlias = Any


class LanesType(types.Type):
    def __init__(self, dtype: Any, count: int = LANES) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")

    @property
    def vector(self) -> Any:
        return ir.VectorType(ir.IntType(self.dtype.bitwidth), self.count)


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, lanes.vector)


SUMS = LanesType(types.int32, LANES // 2)


@intrinsic
def zeros(typing_context: Any, dtype: Any) -> Any:
    lanes = LanesType(dtype.instance_type)
    return lanes(dtype), lambda *_: lanes.vector(None)


@intrinsic
def load(typing_context: Any, array: Any, first: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature.args[0], arguments[0], arguments[1], LANES), align=1)

    return LanesType(array.dtype)(array, types.int64), generate


@intrinsic(prefer_literal=True)
def load_word(typing_context: Any, array: Any, first: Any, count: Any) -> Any:
    """Four or eight bytes as one integer, with the first as its lowest."""
    word = ir.IntType(8 * count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature.args[0], arguments[0], arguments[1], count.literal_value)
        return builder.zext(builder.load(builder.bitcast(address, word.as_pointer()), align=1), ir.IntType(64))

    return types.int64(array, types.int64, count), generate


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Ask the processor to bring an element into its L2 cache. The index may lie outside the array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        for_reading, second_level, as_data = map(ir.IntType(32), (0, 2, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[ir.IntType(32)] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, for_reading, second_level, as_data])

    return types.void(array, types.int64), generate


@intrinsic(prefer_literal=True)
def load_apart(typing_context: Any, array: Any, first: Any, ways: Any) -> Any:
    """Deal `ways` times as many elements out in turn, into that many lanes."""
    count = ways.literal_value

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        run = builder.load(
            _address(context, builder, signature.args[0], arguments[0], arguments[1], count * LANES), align=1
        )
        parts = [_picked(builder, run, run, range(way, count * LANES, count)) for way in range(count)]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(LanesType(array.dtype), count)(array, types.int64, ways), generate


@intrinsic
def load_picked(typing_context: Any, array: Any, first: Any, starts: Any, picks: Any, lane: Any) -> Any:
    """Two bytes for each lane, from a run of 16 that four lanes share. Both tables are read from `lane` on.

    A run begins its first lane's `starts` after `first`. The two bytes of each of the `picks` are places in the run.
    """
    result, four_picks = LanesType(types.uint16), LanesType(types.uint8, 2 * SHARING_LANES)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def loaded(argument: int, at: Any, count: int) -> Any:
            address = _address(context, builder, signature.args[argument], arguments[argument], at, count)
            return builder.load(address, align=1)

        quarters = []
        for skipped in range(0, LANES, SHARING_LANES):
            at = builder.add(arguments[4], ir.IntType(64)(skipped))
            start = builder.zext(builder.bitcast(loaded(2, at, 1), ir.IntType(16)), at.type)
            places = builder.bitcast(loaded(3, at, SHARING_LANES), four_picks.vector)
            run = loaded(0, builder.add(arguments[1], start), LANES)
            quarters.append(_looked_up(context, builder, run, places))
        low, high = (_picked(builder, quarters[i], quarters[i + 1], range(LANES)) for i in (0, 2))
        return builder.bitcast(_picked(builder, low, high, range(2 * LANES)), result.vector)

    table = types.Array(types.uint16, 1, "C")
    return result(array, types.int64, table, table, types.int64), generate


@intrinsic
def store(typing_context: Any, array: Any, first: Any, lanes: Any) -> Any:
    """The lanes are converted to the array's type."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = _converted(builder, arguments[2], lanes, LanesType(array.dtype))
        builder.store(values, _address(context, builder, signature.args[0], arguments[0], arguments[1], LANES), align=1)

    return types.void(array, types.int64, lanes), generate


@intrinsic
def store_by_turns(typing_context: Any, array: Any, first: Any, even: Any, odd: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = _picked(builder, arguments[2], arguments[3], [i // 2 + i % 2 * LANES for i in range(2 * LANES)])
        builder.store(
            values, _address(context, builder, signature.args[0], arguments[0], arguments[1], 2 * LANES), align=1
        )

    return types.void(array, types.int64, LanesType(array.dtype), LanesType(array.dtype)), generate


@intrinsic
def convert(typing_context: Any, lanes: Any, dtype: Any) -> Any:
    result = LanesType(dtype.instance_type)
    return result(lanes, dtype), lambda _, builder, __, arguments: _converted(builder, arguments[0], lanes, result)


@intrinsic
def no_sums(typing_context: Any) -> Any:
    """The start of a dot product."""
    return SUMS(), lambda *_: SUMS.vector(None)


@intrinsic
def add_products(typing_context: Any, sums: Any, left: Any, right: Any) -> Any:
    """Add the products of two int16 lanes to a dot product's 32-bit sums. Only their `total` has a meaning."""
    narrow, wide = LanesType(types.int16), LanesType(types.int32)
    halves = (range(0, LANES, 2), range(1, LANES, 2)) if ADDS_NEIGHBOURS else (range(8), range(8, LANES))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        products = builder.mul(*(builder.sext(factor, wide.vector) for factor in arguments[1:]))
        return builder.add(arguments[0], builder.add(*(_picked(builder, products, products, half) for half in halves)))

    return SUMS(SUMS, narrow, narrow), generate


@intrinsic
def add_weighted(typing_context: Any, sums: Any, weights: Any, first_weight: Any, values: Any, first: Any) -> Any:
    """Add four int16 values to each of 16 int32 sums, each times its own weight. `weight_index` gives their order."""
    wide = LanesType(types.int32)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def loaded(argument: int, skipped: int, count: int) -> Any:
            row, at = arguments[argument], builder.add(arguments[argument + 1], ir.IntType(64)(skipped))
            return builder.load(_address(context, builder, signature.args[argument], row, at, count), align=1)

        def products(term: int, repeated: Any) -> Any:
            count = repeated.type.count
            factors = loaded(1, term * LANES, count), repeated
            return builder.mul(*(builder.sext(each, LanesType(types.int32, count).vector) for each in factors))

        result = arguments[0]
        if ADDS_NEIGHBOURS:
            halves = []
            for term in range(0, TERMS, 2):
                pair = builder.bitcast(loaded(3, term, 2), LanesType(types.int32, 1).vector)
                pairs = builder.bitcast(
                    _picked(builder, pair, pair, [0] * LANES), LanesType(types.int16, 2 * LANES).vector
                )
                both = products(term, pairs)
                even, odd = (_picked(builder, both, both, range(start, 2 * LANES, 2)) for start in range(2))
                halves.append(builder.add(even, odd))
            # Unless this is frozen, LLVM chains each slow multiplication onto the running sum, and waits for it.
            builder._insert(frozen := ir.Instruction(builder.block, result.type, "freeze", [builder.add(*halves)]))
            result = builder.add(result, frozen)
        else:
            terms = loaded(3, 0, TERMS)
            for term in range(TERMS):
                result = builder.add(result, products(term, _picked(builder, terms, terms, [term] * LANES)))
        return result

    return wide(wide, weights, types.int64, values, types.int64), generate


@register_jitable
def weight_index(term: Any, lane: Any) -> Any:
    """Where `add_weighted` expects a weight, among those for one set of sums."""
    return (term >> 1 << 1) * LANES + 2 * lane + (term & 1) if ADDS_NEIGHBOURS else term * LANES + lane


def _reduction(name: str) -> Any:
    @intrinsic
    def reduce(typing_context: Any, lanes: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            kind = ir.FunctionType(lanes.vector.element, [lanes.vector])
            symbol = f"llvm.vector.reduce.{name}.v{lanes.count}i{lanes.dtype.bitwidth}"
            value = builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), arguments)
            return context.cast(builder, value, lanes.dtype, types.int64)

        return types.int64(lanes), generate

    return reduce


total = _reduction("add")  # The sum is taken in the lanes' own width.
all_bits = _reduction("or")
largest = _reduction("smax")


def _address(context: Any, builder: Any, array_type: Any, row: Any, first: Any, count: int) -> Any:
    """The address of this many elements of a contiguous row, from the first on."""
    assert (array_type.ndim, array_type.layout) == (1, "C")
    array = context.make_array(array_type)(context, builder, row)
    if context.enable_boundscheck:
        for index in first, builder.add(first, first.type(count - 1)):
            cgutils.do_boundscheck(context, builder, index, builder.extract_value(array.shape, 0))
    return builder.bitcast(builder.gep(array.data, [first]), LanesType(array_type.dtype, count).vector.as_pointer())


def _picked(builder: Any, first: Any, second: Any, indices: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(indices))(list(indices)))


def _looked_up(context: Any, builder: Any, table: Any, places: Any) -> Any:
    """Eight bytes from a table of 16. LLVM has no portable name for the one instruction that does this."""

    def call(name: str, places: Any) -> Any:
        kind = ir.FunctionType(places.type, [table.type, places.type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [table, places])

    triple, _, features = context.codegen().magic_tuple()
    if triple.startswith(("aarch64", "arm64")):
        return call("llvm.aarch64.neon.tbl1.v8i8", places)
    if "+ssse3" in features:
        found = call("llvm.x86.ssse3.pshuf.b.128", _picked(builder, places, places, range(LANES)))
        return _picked(builder, found, found, range(places.type.count))
    for lane in map(ir.IntType(32), range(places.type.count)):
        byte = builder.extract_element(table, builder.extract_element(places, lane))
        places = builder.insert_element(places, byte, lane)
    return places


def _converted(builder: Any, values: Any, old: LanesType, new: LanesType) -> Any:
    widen = builder.sext if old.dtype.signed else builder.zext
    return (builder.trunc if new.dtype.bitwidth < old.dtype.bitwidth else widen)(values, new.vector)


def _define(operations: tuple[Any, ...], build: Callable[[Any, LanesType, Any, Any], Any]) -> None:
    def result_type(left, right):  # type: ignore[no-untyped-def]  # numba reads the bare signature.
        return left if isinstance(left, LanesType) and (right == left or isinstance(right, types.Integer)) else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (lanes, right_type), (left, right) = signature.args, arguments
        if right_type != lanes:
            one = builder.insert_element(left, context.cast(builder, right, right_type, lanes.dtype), ir.IntType(32)(0))
            right = _picked(builder, one, one, [0] * lanes.count)
        return build(builder, lanes, left, right)

    for operation in operations:
        type_callable(operation)(lambda context: result_type)
        lower_builtin(operation, LanesType, LanesType)(generate)
        lower_builtin(operation, LanesType, types.Integer)(generate)


def _instruction(name: str) -> Callable[..., Any]:
    return lambda builder, lanes, left, right: getattr(builder, name)(left, right)


def _choice(order: str) -> Callable[..., Any]:
    def choose(builder: Any, lanes: LanesType, left: Any, right: Any) -> Any:
        compare = builder.icmp_signed if lanes.dtype.signed else builder.icmp_unsigned
        return builder.select(compare(order, left, right), left, right)

    return choose


def _shift_right(builder: Any, lanes: LanesType, values: Any, bits: Any) -> Any:
    """Signed lanes shifted by their width or more leave their sign, which is how `shift_round` reads it."""
    if not lanes.dtype.signed:
        return builder.lshr(values, bits)
    return builder.ashr(values, _choice("<")(builder, lanes, bits, lanes.vector(lanes.dtype.bitwidth - 1)))


_define((operator.add, operator.iadd), _instruction("add"))
_define((operator.sub, operator.isub), _instruction("sub"))
_define((operator.mul,), _instruction("mul"))
_define((operator.and_,), _instruction("and_"))
_define((operator.or_, operator.ior), _instruction("or_"))
_define((operator.lshift,), _instruction("shl"))
_define((operator.rshift,), _shift_right)
_define((min,), _choice("<"))
_define((max,), _choice(">"))
