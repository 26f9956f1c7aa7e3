import re
import shlex
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blueprintgen import catalog, yamlfile
from blueprintgen.catalog.machines import accelerator_from
from blueprintgen.plan.runners import variables
from blueprintgen.plan.site_software import NO_SITE_SOFTWARE
from blueprintgen.plan.software import combined, plan_control, plan_software
from blueprintgen.resources import PRESETS, TEMPLATES

FABRICS = ["a3-high", "a3-edge", "a3-mega", "a3-ultra", "a4", "a4x", "a4x-max"]
GENERAL = ["g2", "g4", "a2", "n1-t4", "n1-v100"]
TARGETS = ["slurm", "vm", "mig"]


def plan(family, target, machine_type=None, **options):
    accelerator = catalog.accelerator(family)
    machine = accelerator.machines.get(machine_type, accelerator.default_machine)
    return plan_software(accelerator, machine, target, **options)


def settings(startup):
    return dict(word.split("=", 1) for word in shlex.split(startup.runners[0].content))


def every_plan(**options):
    for family in FABRICS + GENERAL:
        for machine_type in catalog.accelerator(family).machines:
            for target in TARGETS:
                yield target, plan(family, target, machine_type, **options)
    for arch in ("x86_64", "arm64"):
        for target in TARGETS:
            yield target, plan_software(None, None, target, cpu_arch=arch, **options)


@pytest.mark.parametrize("options", [{}, {"internet": False}, {"storage": ["lustre"]}])
def test_every_pool_has_one_image_and_runners_that_the_toolkit_takes(options):
    for _, software in every_plan(**options):
        assert (software.build is None) != (software.image is None)
        for startup in (
            software.build and software.build.startup,
            software.boot,
            plan_control(NO_SITE_SOFTWARE),
        ):
            runners = startup.runners if startup else ()
            paths = [PurePosixPath(runner.destination) for runner in runners]
            assert len({path.name for path in paths}) == len(paths)
            folders = {PurePosixPath("/opt")}
            for path in paths:  # The module makes a file's folder, but not that folder's parent.
                assert path.parent.parent in folders
                folders.add(path.parent)
            assert all(bool(runner.file) != bool(runner.content) for runner in runners)
            assert all(runner.type == "data" for runner in runners[:-1])


def test_every_file_is_used_and_no_pool_gets_another_fabrics():
    used = {file for _, software in every_plan(storage=["lustre"]) for file in software.files}
    used |= {runner.file for runner in plan_control(NO_SITE_SOFTWARE).runners if runner.file}
    used.add("components/site.sh")  # with `packages` or `scripts`
    node = TEMPLATES / "node"
    used |= {"writable.sh", "acceptance/agent.sh"}  # The targets add these, and those of slurm/.
    files = (
        path for path in node.rglob("*.*") if not {"slurm", "__pycache__"} & {*path.parts[-2:]}
    )
    assert used == {str(path.relative_to(node)) for path in files}
    assert not re.search("tcpx|rxdm|imex|doca|lustre", " ".join(plan("a4", "slurm").files))


def test_nothing_is_pinned_to_a_moving_name():
    for _, software in every_plan(internet=False):
        values = settings(software.build.startup if software.build else software.boot)
        for key, value in values.items():
            if key.endswith("_COMMIT"):
                assert re.fullmatch("[0-9a-f]{40}", value)
            if key.endswith("_SHA256"):
                assert re.fullmatch("[0-9a-f]{64}", value)
            if key.endswith("_IMAGE") and value:
                assert re.search(r":v[\d.]+$", value)


@pytest.mark.parametrize(
    ("target", "built"),
    [("slurm", FABRICS), *((each, ["a3-high", "a3-edge", "a4x-max"]) for each in ("vm", "mig"))],
)
def test_which_machines_need_an_image_built(target, built):
    assert [family for family in FABRICS + GENERAL if plan(family, target).build] == built


def test_a_small_a3_high_is_a_general_gpu():
    software = plan("a3-high", "slurm", "a3-highgpu-2g")
    assert software.build is None
    assert "nccl/over-sockets.sh" in software.files


def test_like_pools_share_an_image():
    assert len({plan(family, "slurm").build for family in ("a3-ultra", "a4")}) == 1
    assert plan("a3-high", "vm").build == plan("a3-edge", "mig", nodes=9).build
    assert plan("a4", "slurm").build == plan("a4", "slurm", storage=["bucket", "nfs"]).build
    assert plan("a4", "slurm").build != plan("a3-mega", "slurm").build


def test_arm_machines_are_built_on_arm():
    for family in FABRICS:
        build = plan(family, "slurm").build
        arm = catalog.accelerator(family).default_machine.arch == "arm64"
        assert ("arm64" in build.base.path) == build.builder.machine_type.startswith("c4a") == arm


def test_only_the_tcpx_build_reads_a_secret():
    high, mega = plan("a3-high", "slurm").build, plan("a3-mega", "slurm").build
    assert high.secret_metadata_key == settings(high.startup)["SECRET_METADATA_KEY"]
    assert mega.secret_metadata_key is None


def test_without_internet_a_boot_installs_nothing():
    for target, software in every_plan(internet=False, storage=["filestore", "bucket"]):
        assert (settings(software.boot)["SETUP"], software.missing) == ("", ())
        assert target == "slurm" or "storage" in settings(software.build.startup)["SETUP"]


def test_the_users_image_without_internet_lists_what_may_be_missing():
    software = plan("a4x", "slurm", own_image=True, internet=False)
    assert (software.build, software.image) == (None, None)
    assert {"CUDA and NCCL from NVIDIA", "the IMEX hooks from GitHub"} <= set(software.missing)
    assert plan("a4x", "slurm", own_image=True).missing == ()
    offline = {"own_image": True, "internet": False, "storage": ["nfs", "filestore"]}
    assert plan_software(None, None, "slurm", **offline).missing == ()
    assert plan_software(None, None, "vm", **offline).missing == ("the NFS client from Ubuntu",)


def test_the_users_image_is_given_no_kernel_and_no_slurm():
    for family in ("a3-high", "a4x-max"):
        steps = settings(plan(family, "slurm", own_image=True).boot)["SETUP"].split()
        assert not {"tcpx-kernel", "stock-kernels", "doca", "slurm"} & set(steps)


def test_what_the_controller_is_told():
    a4, a4x, mega, g2 = (plan(each, "slurm").scheduler for each in ("a4", "a4x", "a3-mega", "g2"))
    assert (a4.hook, a4.cloud_parameters, a4.long_prolog) == (None, (), False)
    assert dict(a4x.cloud_parameters) == {
        "prolog_flags": "Alloc,DeferBatch,NoHold",
        "switch_type": "switch/nvidia_imex",
    }
    assert (a4.resume_timeout, a4x.resume_timeout) == (1200, 3600)
    assert mega.long_prolog
    assert a4.startup_timeout < g2.startup_timeout < g2.resume_timeout
    both = combined([g2, mega])
    assert both.long_prolog
    assert (both.hook, both.cloud_parameters) == (mega.hook, mega.cloud_parameters)
    assert combined([g2, mega]).startup_timeout == g2.startup_timeout


def test_the_gpu_metrics_stay_on_beside_a_cpu_pool():
    a4, cpu = plan("a4", "slurm"), plan_software(None, None, "slurm", own_image=True)
    assert combined([a4.scheduler]).has_gpu_metrics
    assert combined([a4.scheduler, cpu.scheduler]).has_gpu_metrics
    assert not combined([cpu.scheduler]).has_gpu_metrics


def test_only_imex_in_a_group_needs_a_role():
    assert plan("a4x", "mig").roles == ("compute.viewer",)
    assert plan("a4x", "vm").roles == plan("a4", "mig").roles == ()


def test_the_line_that_runs_the_nccl_test():
    assert plan("a4x", "slurm", partition="big", nodes=36).nccl_test.command == (
        "sbatch --partition=big --nodes=2 --gpus-per-node=4 --ntasks-per-node=4"
        " /opt/blueprintgen/nccl-test.sbatch"
    )
    assert "--nodes=1 " in plan("g2", "slurm", nodes=1).nccl_test.command
    command = plan("a4", "vm", nodes=3, vm_names=[["a-0", "a-1", "a-2"]]).nccl_test.command
    assert command == "bash /opt/blueprintgen/nccl-test.sh a-0 a-1"
    assert plan_software(None, None, "slurm").nccl_test is None


def test_a_new_machine_on_a_known_fabric_is_only_data():
    data = yamlfile.plain(yamlfile.read(PRESETS / "accelerators/a4.yaml").root)
    data["node"] |= {"components": ["gib", "imex"], "nccl": {"NCCL_NEW": 1}}
    data["node"]["settings"]["GIB_VERSION"] = "9.9"
    family = accelerator_from("a9", data)
    software = plan_software(family, family.default_machine, "slurm")
    assert settings(software.build.startup)["GIB_VERSION"] == "9.9"
    assert software.scheduler.hook == "job-hook.sh"
    assert "export NCCL_NEW=1\n" in [runner.content for runner in software.boot.runners]


@given(st.text())
def test_a_setting_stays_text(value):
    assert shlex.split(variables("x", {"KEY": value}).content) == [f"KEY={value}"]
