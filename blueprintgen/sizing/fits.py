"""How a job would run on each preset: the machines it takes, and how busy their links are."""

from collections.abc import Iterable
from fractions import Fraction

from blueprintgen import catalog
from blueprintgen.catalog import Machine, Preset
from blueprintgen.catalog.targets import TargetId
from blueprintgen.cloud import tpu
from blueprintgen.records import Record
from blueprintgen.sizing.units import BITS_PER_BYTE, GIGA
from blueprintgen.sizing.workload import THIN_HEADROOM, TrainingJob, ring_factor

# Cloud Run is left out: its instances cannot form a ring.
TARGETS = (TargetId.SLURM, TargetId.GKE, TargetId.VM, TargetId.MIG)


class Layout(Record):
    """Machines in domains that NVLink or ICI joins. A domain is often a single node."""

    machine: Machine
    domains: int
    domain_nodes: int
    topology: str | None = None

    @property
    def nodes(self) -> int:
        return self.domains * self.domain_nodes

    @property
    def devices(self) -> int:
        return self.nodes * self.machine.devices

    @property
    def memory_bytes(self) -> int:
        return self.devices * self.machine.device.memory_gb * GIGA


class Link(Record):
    """What the job asks of one kind of link, and what the link gives, in Gbps one way."""

    name: str
    required_gbps: Fraction
    gbps: Fraction  # 0 where there is no published figure

    @property
    def load(self) -> Fraction:
        return self.required_gbps / self.gbps if self.gbps else Fraction(0)


class Fit(Record):
    preset: Preset
    layout: Layout
    nics: Link  # per node
    interconnect: Link  # per GPU or TPU chip

    @property
    def busiest(self) -> Link:
        """The two kinds of link work at the same time, so the slower one sets the pace."""
        return max(self.nics, self.interconnect, key=lambda link: link.load)

    @property
    def load(self) -> Fraction:
        """The share of a step that is spent communicating."""
        return self.busiest.load

    @property
    def rated(self) -> bool:
        """Whether there is a figure for the link that matters: the NICs, once they are used."""
        link = self.nics if self.nics.required_gbps else self.interconnect
        return bool(link.gbps) or not link.required_gbps

    @property
    def meets(self) -> bool:
        return self.rated and self.load <= 1

    @property
    def headroom(self) -> Fraction | None:
        """How much the traffic could grow. None when there is no traffic."""
        return 1 / self.load - 1 if self.load else None

    @property
    def thin(self) -> bool:
        return self.headroom is not None and self.headroom < THIN_HEADROOM

    @property
    def command(self) -> str:
        layout, family = self.layout, self.preset.accelerator
        words = [f"blueprintgen new --preset {self.preset.name}"]
        if layout.topology:
            words.append(f"--topology {layout.topology} --slices {layout.domains}")
        else:
            words.append(f"--nodes {layout.nodes}")
        if layout.machine != family.default_machine:
            words.append(f"--set pools.main.machine_type={layout.machine.type}")
            if family.attach:
                words.append(f"--set pools.main.gpus={layout.machine.devices}")
        return " ".join(words)


def presets_for(accelerators: Iterable[str], target: str | None) -> list[Preset]:
    """A preset for each family: on the target, or else on the first of `TARGETS` that has it."""
    presets = []
    for family in map(catalog.accelerator, dict.fromkeys(accelerators)):
        offered = [name for name in TARGETS if name in family.targets and target in (None, name)]
        if offered:
            presets.append(Preset(family, catalog.target(offered[0])))
    return presets


def ranked(workload: TrainingJob, presets: Iterable[Preset]) -> list[Fit]:
    """Each preset on its most suitable machine type: the best fit first."""

    def rank(fit: Fit) -> tuple[object, ...]:
        # A TPU is not a drop-in for the GPUs that were asked for.
        drawbacks = (fit.layout.machine.is_tpu, *_drawbacks(workload, fit), bool(fit.preset.caveat))
        closest = (fit.layout.devices, -fit.load, fit.layout.memory_bytes)
        return (*_shortfall(fit), *drawbacks, *closest)

    return sorted((_best_machine(workload, preset) for preset in presets), key=rank)


def _best_machine(workload: TrainingJob, preset: Preset) -> Fit:
    def rank(fit: Fit) -> tuple[object, ...]:
        layout = fit.layout
        smallest = (layout.domains, layout.devices, layout.nodes, layout.memory_bytes)
        unusual = layout.machine != preset.accelerator.default_machine
        return (*_shortfall(fit), *_drawbacks(workload, fit), *smallest, unusual)

    layouts = (_layout(machine, workload.gpus) for machine in _whole_machines(preset))
    return min((_fit(workload, preset, layout) for layout in layouts), key=rank)


def _shortfall(fit: Fit) -> tuple[bool, bool, Fraction]:
    """A sort key: fast enough first, then unrated, then too slow in order of load."""
    return not fit.meets, fit.rated, max(fit.load, Fraction(1))


def _drawbacks(workload: TrainingJob, fit: Fit) -> tuple[bool, bool]:
    return fit.layout.memory_bytes < workload.state_bytes, fit.thin


def _whole_machines(preset: Preset) -> list[Machine]:
    """The machine types that have whole GPUs and that the target can provision."""
    machines = preset.accelerator.machines.values()
    return [machine for machine in machines if machine.fraction == 1 and preset.capacity(machine)]


def _layout(machine: Machine, devices: int) -> Layout:
    if machine.topologies:
        return _slices(machine, list(machine.topologies.each()), devices)
    nodes = -(-devices // machine.devices)
    # A job on several domains fills each one, as a partial domain would have too few NICs.
    domain_nodes = min(nodes, machine.domain_nodes or 1)
    return Layout(machine, -(-nodes // domain_nodes), domain_nodes)


def _slices(machine: Machine, topologies: list[str], chips: int) -> Layout:
    """The fewest slices, each the smallest and most compact that will do."""
    sizes = {topology: tpu.chips(topology) for topology in topologies}
    slices = -(-chips // max(sizes.values()))
    topology = min(
        (topology for topology in topologies if sizes[topology] * slices >= chips),
        key=lambda topology: (sizes[topology], sum(tpu.parse_shape(topology) or ())),
    )
    return Layout(machine, slices, sizes[topology] // machine.devices, topology)


def _fit(workload: TrainingJob, preset: Preset, layout: Layout) -> Fit:
    machine = layout.machine
    by_node, by_device = map(workload.line_rate, _bytes_sent(workload, layout))
    nics = Link("NICs", by_node, Fraction(machine.fabric_gbps or machine.host_gbps or 0))
    # NVLink and ICI are quoted in gigabytes, with both directions summed.
    gbps = Fraction(machine.device.interconnect_gbytes * BITS_PER_BYTE, 2)
    if gbps or machine.is_tpu:
        return Fit(
            preset, layout, nics, Link("ICI" if machine.is_tpu else "NVLink", by_device, gbps)
        )
    # PCIe has no published figure, but it feeds the NICs, so it is at least as fast as they are.
    at_least = nics.gbps if not by_node and by_device <= nics.gbps else Fraction(0)
    return Fit(preset, layout, nics, Link("PCIe", by_device, at_least))


def _bytes_sent(workload: TrainingJob, layout: Layout) -> tuple[Fraction, Fraction]:
    """The bytes per step that a node sends out of its domain, and that a device sends within it."""
    if workload.all_reduce:
        by_node = workload.size * ring_factor(layout.domains) / layout.domain_nodes
        return by_node, workload.size * ring_factor(layout.devices // layout.domains)
    if layout.domains > 1:
        return workload.size, Fraction(0)
    if layout.devices == 1:
        return Fraction(0), Fraction(0)
    return Fraction(0), workload.size / min(workload.gpus, workload.gpus_per_node)
