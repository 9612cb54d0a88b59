"""Elements of arrays. Every subscript is in range, because the array is made to hold it."""

import data
from data import Array, Bounded
from scope import Scope

LONGEST = 6000


def index_element(scope: Scope, at: Bounded, rising: bool = False) -> tuple[Array, Bounded]:
    """An index array, and its element."""
    array = scope.array(
        lambda each: each.kind is data.INDEX and (each.rising == rising or scope.risky()),
        data.INDEX,
    )
    array.rising |= rising
    array.hold(at.high + 2)  # With the end of the last row.
    scope.nest.read.add(array)
    return array, Bounded(f"{array.name}[{at.text}]", 0, data.INDEX_END - 1)


def one_to_one(scope: Scope, counter: Bounded) -> Bounded:
    """A different value for each of the counter's, as far as the text shows."""
    shape = scope.weighted({"plain": 12, "offset": 4, "stride": 2, "unknown": 1, "reverse": 1.5})
    if shape == "offset":
        return counter.shifted(scope.between(-2, 3))
    if shape == "stride":
        return (Bounded.constant(scope.between(2, 3)) * counter).shifted(scope.between(0, 2))
    if shape == "unknown":
        stride = scope.function.size(scope.pick([0, 1, 2, 2, 3]))
        return (counter * stride).shifted(0)
    if shape == "reverse" and counter.high >= 0:
        return scope.function.size(counter.high + 1) - counter + -1
    return counter.shifted(0)


def flattened(scope: Scope, counters: list[Bounded]) -> Bounded:
    """Row by row. Now and then the pitch is less than a row, so that rows overlap."""
    if not counters:
        return Bounded.constant(scope.between(0, 3))
    if len(counters) == 1:
        return one_to_one(scope, counters[0])
    total = counters[0].shifted(0)
    for counter in counters[1:]:
        column = counter.shifted(scope.pick([0, 0, 0, 0, 1, -1]))
        pitch = max(0, column.high + 1 + scope.pick([0, 0, 0, 0, 0, 1, 3, -1, -2]))
        known = scope.maybe(0.15)
        total = total * (Bounded.constant(pitch) if known else scope.function.size(pitch)) + column
    return total


def bitwise(scope: Scope, value: Bounded) -> Bounded:
    """A shift or a mask of a value that is not negative."""
    bits, mask = scope.between(0, 3), scope.between(1, 7)
    highest = {
        f">> {bits}": value.high >> bits,
        f"<< {bits}": value.high << bits,
        f"& {mask}": mask,
        f"| {mask}": value.high + mask,
        f"^ {mask}": value.high + mask,
    }
    operation = scope.pick([each for each in highest if highest[each] < LONGEST])
    return Bounded(f"({value.factor} {operation})", 0, highest[operation])


def any_subscript(scope: Scope) -> Bounded:
    """One that iterations may well share."""
    integers = scope.axes + scope.integers
    if not integers:
        return Bounded.constant(scope.between(0, max(3, scope.draft.long)))
    first, second = scope.pick(integers[-2:]).shifted(0), scope.pick(integers).shifted(0)
    divisor = scope.between(2, 9)
    shapes = {"own": 10, "flat": 4, "sum": 2, "gap": 1, "/": 1, "%": 1.5, "fixed": 1, "index": 2}
    match scope.weighted(shapes | {"clamp": 0.7, "far": 0.7, "bits": 1.5}):
        case "own":
            return one_to_one(scope, scope.pick(integers))
        case "flat" if (first.high + 1) * (second.high + 4) < LONGEST:
            return flattened(scope, [second, first])
        case "sum":
            return first + second
        case "gap":
            return first + second.high - second
        case "/":
            return Bounded(f"{first.factor} / {divisor}", 0, first.high // divisor)
        case "%":
            return Bounded(f"{first.factor} % {divisor}", 0, divisor - 1)
        case "bits":
            return bitwise(scope, first)
        case "index":
            return index_element(scope, first)[1]
        case "clamp":
            end = scope.function.size(scope.draft.long)
            return Bounded(f"std::min<long>({(first + 1).text}, {end.text})", 0, end.high)
        case "far":
            return first + scope.function.size(scope.draft.long)
    return Bounded.constant(scope.between(0, 5))


def own_subscripts(scope: Scope, rank: int) -> tuple[Bounded, ...]:
    """Meant to give each iteration an element of its own."""
    counters = list(scope.axes)
    if scope.maybe(0.15):
        counters.reverse()
    if rank == 2:
        return flattened(scope, counters[:-1]), flattened(scope, counters[-1:])
    if len(counters) == 1 and scope.maybe(0.22):
        return (index_element(scope, counters[0].shifted(0))[1],)
    return (flattened(scope, counters),)[:rank]


def any_subscripts(scope: Scope, rank: int) -> tuple[Bounded, ...]:
    if rank == 2:
        integers = scope.axes + scope.integers or (Bounded.constant(scope.between(0, 4)),)
        short = [each for each in integers if each.high < 40] or [Bounded.constant(1)]
        return one_to_one(scope, scope.pick(integers)), one_to_one(scope, scope.pick(short))
    return (any_subscript(scope),) if rank else ()


def near(scope: Scope, subscripts: tuple[Bounded, ...]) -> tuple[Bounded, ...]:
    """A neighbour, where a dependence is most easily misjudged."""
    return tuple(each.shifted(scope.pick([-2, -1, -1, 0, 1, 1, 2])) for each in subscripts)


def element(scope: Scope, array: Array, subscripts: tuple[Bounded, ...]) -> str:
    assert all(each.low >= 0 for each in subscripts), subscripts
    array.hold(*[each.high + 1 for each in reversed(subscripts)] or [1])
    texts = [each.text for each in subscripts]
    if array.form is data.VECTOR and scope.maybe(0.04):
        return f"{array.name}.at({texts[0]})"
    if array.form is data.POINTER and scope.maybe(0.06):
        return f"(*({array.name} + ({texts[0]})))"
    field = scope.pick([".x", ".y"]) if array.form is data.CELLS else ""
    return array.spell(array.form.element, *texts) + field


def in_view(scope: Scope, subscripts: tuple[Bounded, ...]) -> bool:
    """Whether subscripts that were made elsewhere in the nest are sure to hold here."""
    return bool(subscripts) and scope.nest.axes_of.get(subscripts) == scope.axes


def source(scope: Scope, kind: data.Kind | None = None) -> tuple[str, data.Kind]:
    """An element to read."""
    nest = scope.nest

    def suits(array: Array) -> bool:
        return array.kind is not data.INDEX and kind in (None, array.kind)

    written = [each for each in nest.written if suits(each)]
    if written and scope.maybe(0.15 + nest.risk):
        array = scope.pick(written)
        subscripts = nest.written[array]
        if in_view(scope, subscripts) and not scope.risky():
            return element(scope, array, subscripts), array.kind
        if in_view(scope, subscripts) and scope.maybe(0.7):
            return element(scope, array, near(scope, subscripts)), array.kind
        if nest.risk:
            return element(scope, array, any_subscripts(scope, array.form.rank)), array.kind
    array = scope.array(lambda each: suits(each) and each not in nest.written, kind)
    if kind is None and scope.function.is_stage and scope.maybe(0.04):
        array = scope.function.new_array(array.kind, rank=0)
    nest.read.add(array)
    return element(scope, array, any_subscripts(scope, array.form.rank)), array.kind


def writable(scope: Scope, kind: data.Kind | None = None) -> Array:
    """An array that the nest has no other use for, unless it takes a risk."""
    nest, risky = scope.nest, scope.risky()

    def suits(array: Array) -> bool:
        used = array in nest.read or array in nest.written or not array.form.rank
        fits = array.kind == kind if kind else array.kind is not data.INDEX or scope.maybe(0.2)
        return fits and (risky or not used)

    array = scope.array(suits, kind)
    array.written = True
    return array


def target(scope: Scope, kind: data.Kind | None = None, shared: bool = False) -> tuple[str, Array]:
    """An element to write. If `shared`, many iterations are meant to meet there."""
    array = writable(scope, kind)
    earlier = scope.nest.written.get(array, ())
    if in_view(scope, earlier) and scope.maybe(0.7):
        subscripts = near(scope, earlier)
    elif shared or not scope.axes or scope.maybe(scope.nest.risk / 2):
        subscripts = any_subscripts(scope, array.form.rank)
    else:
        subscripts = own_subscripts(scope, array.form.rank)
    scope.nest.written.setdefault(array, () if shared else subscripts)
    if not scope.integers:
        scope.nest.axes_of[subscripts] = scope.axes
    return element(scope, array, subscripts), array
