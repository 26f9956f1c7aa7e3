"""A job's traffic, and the bandwidth that it needs of each node.

The ring's arithmetic is that of NVIDIA/nccl-tests, doc/PERFORMANCE.md.
"""

from fractions import Fraction

from blueprintgen.records import Record
from blueprintgen.sizing.units import gbps

THIN_HEADROOM = Fraction(1, 5)
LATENCY_RULES_FROM = Fraction(1, 10)  # of the step
# Adam in mixed precision: a 2-byte weight and gradient, and three 4-byte values.
STATE_BYTES_PER_PARAM = 16


def ring_factor(ranks: int) -> Fraction:
    """How many times each rank of a ring all-reduce sends the payload."""
    return Fraction(2 * (ranks - 1), ranks)


class TrainingJob(Record):
    gpus: int
    gpus_per_node: int
    step: Fraction  # seconds
    size: Fraction  # bytes
    all_reduce: bool  # whether `size` is a payload to reduce, or what each node sends
    efficiency: Fraction = Fraction(1)  # the share of a link's rate that the job achieves
    hop_latency: Fraction = Fraction(0)
    params: Fraction | None = None  # the model's parameter count, if the payload is its gradient

    @property
    def nodes(self) -> int:
        return -(-self.gpus // self.gpus_per_node)

    @property
    def wire_bytes(self) -> Fraction:
        """What each node sends in a step."""
        return self.size * ring_factor(self.nodes) if self.all_reduce else self.size

    @property
    def required_gbps(self) -> Fraction:
        return self.line_rate(self.wire_bytes)

    @property
    def hops(self) -> int:
        """Twice round the ring inside a node, and twice round the ring of nodes."""
        return 2 * (min(self.gpus, self.gpus_per_node) - 1) + 2 * (self.nodes - 1)

    @property
    def latency(self) -> Fraction:
        return self.hops * self.hop_latency

    @property
    def state_bytes(self) -> Fraction:
        """The device memory that training takes before any activation; 0 when unknown."""
        return STATE_BYTES_PER_PARAM * (self.params or Fraction(0))

    def line_rate(self, sent: Fraction) -> Fraction:
        """The Gbps of a link that carries so many bytes in a step."""
        return gbps(sent, self.step) / self.efficiency
