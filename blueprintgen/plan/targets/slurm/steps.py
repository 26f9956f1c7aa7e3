"""What the cluster's README says about logging in to Slurm, and about running it for a year."""

import shlex
from collections.abc import Iterator

from blueprintgen.plan import security
from blueprintgen.plan.access import who_may_log_in
from blueprintgen.plan.images import image_grant
from blueprintgen.plan.model import Site
from blueprintgen.plan.targets.slurm import control
from blueprintgen.plan.targets.slurm.nodesets import live_pools
from blueprintgen.plan.values import Stage, Step
from blueprintgen.prose import listed
from blueprintgen.spec.model import Spec

_STATE = "/var/spool/slurm"


def first_run(site: Site) -> Iterator[Step]:
    spec = site.spec
    account = security.account_name(spec, "node" if spec.slurm.logins else "controller")
    where = "" if spec.slurm.logins else " to the controller, which serves as the login node"
    ssh = _gcloud(spec, "ssh", control.login_names(spec)[0], "--tunnel-through-iap")
    yield Step(f"Log in{where}. {who_may_log_in(spec, account)}", (ssh,))
    if spec.slurm.accounts:
        yield Step(
            "Slurm rejects the jobs of a user who is in no account, and a job that needs more than "
            "its account's `max_gpus` never starts. So run the tests below as an administrator, "
            "in Slurm's own account `root`, which has no such limit.",
            (
                'sudo sacctmgr --immediate add user "$(id -un)" account=root',
                "export SBATCH_ACCOUNT=root",
            ),
        )
    for pool in live_pools(spec):
        if test := site.images.boots[pool.name].software.nccl_test:
            text = f"{test.where}, run NCCL's all-reduce on the pool `{pool.name}`."
            yield Step(text, (test.command,))
            if test.in_container:
                text = "Repeat that in a container, which gets the fabric through Pyxis and enroot."
                if spec.network.without_nat:
                    text += (
                        " Without NAT, first copy `nvcr.io/nvidia/pytorch` to Artifact Registry, "
                        "and name the copy in the variable `CONTAINER`."
                    )
                yield Step(text, (test.in_container,))


def after_tests(spec: Spec) -> Iterator[Step]:
    if spec.slurm.accounts:
        yield Step(
            "When the tests have ended, leave the account `root` again.",
            (
                'sudo sacctmgr --immediate delete user where name="$(id -un)" account=root',
                "unset SBATCH_ACCOUNT",
            ),
        )


def grants(spec: Spec) -> Iterator[Step]:
    """What the controller must read in other projects, as it creates the nodes."""
    account = f"the service account `{security.account_name(spec, 'controller')}`"
    owners = {pool.reservation.project for pool in live_pools(spec) if pool.reservation}
    for owner in sorted(each for each in owners if each and each != spec.project):
        yield Step(
            f"Give {account} `roles/compute.viewer` in `{owner}`. "
            "Slurm must read a reservation to ask for nodes of the right kind.",
            stage=Stage.GRANTS,
        )
    yield from image_grant(spec, account)


def reserved_addresses(site: Site) -> Iterator[Step]:
    if site.networks.host.existing and (addresses := control.pair_addresses(site)):
        yield Step(
            f"The two controllers take {listed(addresses, 'and')}. Have the network team keep "
            "those free, or choose others with `overrides: {controller: {static_ips: [...]}}`.",
            stage=Stage.BEFORE,
        )


def users_apart() -> Step:
    return Step(
        "You can use SSH to a compute node only if you have a job there or may use sudo. A job's "
        "`$TMPDIR` is a private folder on the local SSDs, which is deleted after the job. What you "
        "put in `/mnt/localssd/users/$USER` is private too, and stays as long as the node does. "
        "A node without local SSDs has both under `/var/scratch`."
    )


def parked(spec: Spec) -> Iterator[Step]:
    if names := [f"`{pool.name}`" for pool in spec.pools.values() if not pool.max_nodes]:
        yield Step(
            f"Parked, with no nodes: {listed(names, 'and')}. The controller, the accounting and "
            "the storage stay, and are billed. To resume, give the pool `nodes` again, with its "
            "new `reservation` if it has one."
        )


def rollout(site: Site, *, keeps_address: bool) -> Iterator[Step]:
    """Slurm's daemons may be upgraded only in this order: slurmdbd, slurmctld, slurmd."""
    spec = site.spec
    if not keeps_address:
        yield Step(
            "A new controller may get another address, which running nodes would not find. To keep "
            "the present one, put `overrides: {controller_address: {address: ADDRESS}}` in the "
            "spec, and run `blueprintgen generate --upgrade`. This prints the address:",
            (
                _gcloud(spec, "instances", "describe", control.controller_name(spec))
                + " --format='value(networkInterfaces[0].networkIP)'",
            ),
            Stage.UPDATE,
        )
    if not (keeps_address and site.images.named):
        return
    backup = []
    if control.has_state_disk(spec):
        backup.append(_gcloud(spec, "disks", "snapshot", _disk(spec)))
    if spec.slurm.has_database:
        instance = control.database_name(spec)
        backup.append(f"gcloud sql backups create --instance {instance} {_project(spec)}")
    yield Step(
        "**Roll out a new image** to the controller first, and then to the nodes, as Slurm "
        "requires. Batch jobs keep running throughout. On the cluster, stop new jobs from "
        "starting. An `srun` or `salloc` would end with its login VM, so wait until the second "
        "command lists no job. Copy what you need from `/opt/apps`, which is lost with the "
        "controller's boot disk.",
        (
            _each_partition("DOWN"),
            "squeue --noheader --states=running --Format=BatchFlag,JobID,UserName | grep ^0",
        ),
        Stage.UPDATE,
    )
    if backup:
        yield Step("On your own machine, back up Slurm's state.", tuple(backup), Stage.UPDATE)
    yield Step(
        "Then raise `image.revision`, run `blueprintgen generate`, and deploy with the build. That "
        "replaces the controller and the login VMs. The queue and the accounting stay. Once "
        "`scontrol ping` answers on the cluster, run these there. Slurm then replaces each node as "
        "soon as its jobs have ended.",
        (
            "sudo scontrol update state=POWER_DOWN_ASAP reason=new-image \\\n"
            '  nodename="$(sinfo --noheader --format=%N)"',
            _each_partition("UP"),
        ),
        Stage.UPDATE,
    )
    yield Step(
        "To go back, restore the earlier `cluster.yaml` and `cluster.lock`, and take the same "
        "steps without the build, as the earlier image is still there. Slurm cannot read the state "
        "of a later series, such as 26.05 after 25.11. In that case, let all jobs end first, and "
        "restore the backup afterwards.",
        stage=Stage.UPDATE,
    )


def restore(spec: Spec) -> Iterator[Step]:
    if control.takes_snapshots(spec):
        yield from _restore_disk(spec)
    if spec.slurm.has_database:
        yield _restore_database(spec)


def _restore_database(spec: Spec) -> Step:
    instance = f"{control.database_name(spec)} {_project(spec)}"
    return Step(
        "**Restore the accounting database.** Cloud SQL backs it up each day, and deletes the "
        "backups with the instance. Stop `slurmdbd` on the controller, restore a backup from your "
        "own machine, and start `slurmdbd` again. What was recorded since the backup is lost.",
        (
            f"gcloud sql backups list --instance {instance}",
            f"gcloud sql backups restore BACKUP_ID --restore-instance {instance}",
        ),
        Stage.RECOVERY,
    )


def _restore_disk(spec: Spec) -> Iterator[Step]:
    disk, controller = _disk(spec), control.controller_name(spec)
    copy = f"{spec.name}-restore"
    holds = "the queue" if spec.slurm.has_database else "the queue and the accounting database"
    daemons = "slurmctld slurmdbd" + ("" if spec.slurm.has_database else " mariadb")
    yield Step(
        f"**Restore Slurm's state.** The disk `{disk}` holds {holds}. It has a snapshot for each "
        "of the last 14 days, and these stay when the cluster is destroyed. Choose one, and attach "
        "a copy of it to the controller:",
        (
            f"gcloud compute snapshots list {_project(spec)} --filter='sourceDisk~/{disk}$'",
            _gcloud(spec, "disks", "create", copy, "--source-snapshot", "SNAPSHOT")
            + f" --type {control.machines(spec)[0].disk_type}",
            _gcloud(spec, "instances", "attach-disk", controller, "--disk", copy)
            + " --device-name restore",
        ),
        Stage.RECOVERY,
    )
    yield Step(
        "On the controller, copy it over the present state. Jobs that were submitted since the "
        f"snapshot are lost. Afterwards, detach and delete the disk `{copy}`.",
        (
            f"sudo systemctl stop slurmcmd.timer {daemons}",
            "sudo mkdir -p /mnt/restore",
            "sudo mount /dev/disk/by-id/google-restore /mnt/restore &&\n"
            f"  sudo rsync -a --delete --exclude='*.key' /mnt/restore/ {_STATE}/",
            "sudo umount /mnt/restore",
            *([] if spec.slurm.has_database else [f"sudo chown -R mysql: {_STATE}/mysql"]),
            f"sudo rm -f {_STATE}/clustername",
            f"sudo systemctl start {' '.join(reversed(daemons.split()))} slurmcmd.timer",
        ),
        Stage.RECOVERY,
    )


def _each_partition(state: str) -> str:
    update = f"sudo scontrol update partitionname={{}} state={state}"
    return f"sinfo --noheader --format=%R | xargs -I {{}} {update}"


def _disk(spec: Spec) -> str:
    return f"{spec.name}-controller-save"


def _project(spec: Spec) -> str:
    return shlex.join(("--project", spec.project or "PROJECT_ID"))


def _gcloud(spec: Spec, *words: str) -> str:
    return f"{shlex.join(('gcloud', 'compute', *words, '--zone', spec.zone))} {_project(spec)}"
