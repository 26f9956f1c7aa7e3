from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from blueprintgen import catalog
from blueprintgen.sizing.fits import Link, presets_for, ranked
from blueprintgen.sizing.workload import TrainingJob

GB = 10**9


def job(gpus, gigabytes=100, *, all_reduce=True, **more):
    return TrainingJob(gpus, 8, Fraction(1), Fraction(gigabytes * GB), all_reduce, **more)


def fit(workload, accelerator):
    return ranked(workload, presets_for([accelerator], None))[0]


def test_the_ring_is_over_the_presets_own_nodes():
    a4 = fit(job(32), "a4")
    assert (a4.layout.nodes, a4.nics.required_gbps, a4.nics.gbps) == (4, 1200, 3200)
    assert (a4.load, a4.headroom) == (Fraction(3, 8), Fraction(5, 3))


def test_nvlink_is_halved_and_turned_into_bits():
    assert fit(job(8), "a4").interconnect == Link("NVLink", 1400, 7200)


def test_one_domain_or_slice_leaves_the_nics_idle():
    for accelerator in ("a4x", "tpu-v6e"):
        for all_reduce in (True, False):
            found = fit(job(64, all_reduce=all_reduce), accelerator)
            assert (found.layout.nodes, found.nics.required_gbps) == (16, 0)
            assert found.interconnect.required_gbps > 0


def test_several_domains_are_whole_and_share_the_traffic():
    a4x = fit(job(80, 90), "a4x")
    assert (a4x.layout.domains, a4x.layout.nodes) == (2, 36)
    assert a4x.nics.required_gbps == 90 * 8 / 18


def test_slices_are_few_and_compact():
    assert fit(job(1024), "tpu-v5p").command.endswith("--topology 8x8x16 --slices 1")
    assert fit(job(1024), "tpu-v6e").command.endswith("--topology 16x16 --slices 4")


def test_a_link_without_a_figure_never_meets_the_need():
    assert not fit(job(16), "tpu-v3").rated
    assert not fit(job(16), "tpu-v3").meets


def test_pcie_counts_only_up_to_the_rate_of_the_nics():
    light, heavy = fit(job(4, 1), "g2"), fit(job(4, 100), "g2")
    assert (light.layout.machine.type, light.meets) == ("g2-standard-48", True)
    assert not heavy.rated


def test_a_fraction_of_a_gpu_is_not_a_gpu():
    assert fit(job(1), "g4").layout.machine.type == "g4-standard-48"


def test_the_best_fit_holds_the_model():
    presets = presets_for(["a3-mega", "a3-ultra"], None)
    assert ranked(job(16), presets)[0].preset.name == "a3-mega-slurm"
    # 100B parameters take 1.6 TB, and 16 H100s have 1.28 TB.
    assert ranked(job(16, params=Fraction(100 * GB)), presets)[0].preset.name == "a3-ultra-slurm"


@given(st.integers(1, 20_000), st.integers(1, 1000), st.booleans())
def test_every_fit_has_enough_devices_in_a_legal_shape(gpus, gigabytes, all_reduce):
    presets = presets_for(catalog.accelerator_ids(), None)
    fits = ranked(job(gpus, gigabytes, all_reduce=all_reduce), presets)
    assert [found.meets for found in fits] == sorted((found.meets for found in fits), reverse=True)
    for found in fits:
        layout = found.layout
        assert layout.devices >= gpus
        assert not layout.topology or layout.machine.topologies.allows(layout.topology)
