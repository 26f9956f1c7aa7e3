"""The shapes of TPU slices (docs.cloud.google.com/kubernetes-engine/docs/concepts/plan-tpus)."""

import re
from collections.abc import Iterable, Iterator
from math import log, prod

from blueprintgen.records import Record

Shape = tuple[int, ...]
_CUBE_SIDE = 4
_LONGEST_SIDE = 256


def parse_shape(topology: str) -> Shape | None:
    if not re.fullmatch(r"[1-9][0-9]{0,3}(x[1-9][0-9]{0,3}){1,2}", topology):
        return None
    return tuple(map(int, topology.split("x")))


def chips(topology: str) -> int:
    return prod(parse_shape(topology) or (0,))


class Topologies(Record):
    """The slices that one machine type forms: those named, and those built of 4x4x4 cubes."""

    named: tuple[str, ...] = ()
    most_cubes: int = 0
    any_order: bool = False  # otherwise the sides of a slice of cubes must not decrease

    def allows(self, topology: str) -> bool:
        shape = parse_shape(topology) or ()
        return topology in self.named or (
            len(shape) == 3
            and all(side % _CUBE_SIDE == 0 and side <= _LONGEST_SIDE for side in shape)
            and prod(shape) <= self.most_cubes * _CUBE_SIDE**3
            and (self.any_order or list(shape) == sorted(shape))
        )

    def each(self) -> Iterator[str]:
        """Every topology, with the sides in rising order."""
        yield from self.named
        longest = _LONGEST_SIDE // _CUBE_SIDE
        for a in range(1, longest + 1):
            for b in range(a, min(longest, self.most_cubes // a) + 1):
                for c in range(b, min(longest, self.most_cubes // (a * b)) + 1):
                    yield "x".join(str(side * _CUBE_SIDE) for side in (a, b, c))


class TypeNames(Record):
    """How a family's accelerator types are spelt: a prefix, a hyphen and a number or a topology."""

    prefixes: tuple[str, ...]
    per_chip: int = 1  # 2 where the number counts cores
    # A number stands for its most compact topology up to this many cubes. Above that it stands for
    # the one in `preferred`, or else for the one with the shortest first sides.
    compact_up_to: int = 0
    preferred: tuple[str, ...] = ()

    def topologies(self, legal: Iterable[str]) -> dict[int, str]:
        """The topology that each number stands for."""

        def rank(topology: str) -> tuple[bool, int, Shape]:
            shape = parse_shape(topology) or ()
            is_compact = prod(shape) <= self.compact_up_to * _CUBE_SIDE**3
            return topology not in self.preferred, sum(shape) if is_compact else 0, shape

        return {chips(each) * self.per_chip: each for each in sorted(legal, key=rank, reverse=True)}


def nearest(topology: str, legal: list[str]) -> str:
    """The legal topology nearest in chips. Ties go to the same sides, then the most compact."""
    wanted = sorted(parse_shape(topology) or (1,))

    def distance(candidate: str) -> tuple[float, bool, int]:
        shape = parse_shape(candidate) or (1,)
        return abs(log(prod(shape) / prod(wanted))), sorted(shape) != wanted, max(shape)

    return min(legal, key=distance)
