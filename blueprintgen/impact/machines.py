"""What changes do to plain VMs, images, scripts and accounts."""

from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.impact.change import Effect, Impact
from blueprintgen.impact.table import (
    FEWER_MACHINES,
    MORE_MACHINES,
    NOT_KNOWN,
    PASSED_ON,
    UNUSED,
    UPDATED,
    EffectRule,
    EffectTable,
    ModuleEdit,
    apply,
    by_devices,
    by_direction,
    by_size,
    if_set,
)
from blueprintgen.records import replace

REBUILD = Effect(
    Impact.REBUILD_IMAGE, "Packer must build the image again. Running machines keep the old one."
)
_RENAMED_IMAGE = Effect(
    Impact.REBUILD_IMAGE,
    "Packer must build an image of the new name, and does not overwrite one. If an earlier build "
    "left an image of that name, deploy with `--skip` for the image's groups to use it as it is. "
    "To build a fresh one, change the name again: in a spec, raise `image.revision`.",
)
NEW_SCRIPT = Effect(Impact.IN_PLACE, "The script is uploaded again, and no machine runs it.")
NEW_VMS = Effect(
    Impact.REPLACE, "The VMs are deleted, with their boot disks and local SSDs.", recreates=True
)
_BUILDER_ONLY = Effect(Impact.IN_PLACE, "Only the VM of the next image build gets the change.")
_IMAGE_STAYS = Effect(Impact.IN_PLACE, "The images that were built stay in the project.")
_DISKS_LOST = Effect(Impact.DESTROY, "The VMs' additional disks are deleted, with their data.")
_DISKS_REASSIGNED = Effect(
    Impact.UNKNOWN, "The module assigns its disks to VMs in order, so some move to another VM."
)
_STOPPED = Effect(
    Impact.RESTART, "This can change only on a stopped VM. Stop the VMs first, or the deploy fails."
)
_NEXT_BOOT = Effect(Impact.RESTART, "The VMs' metadata is updated, and they act on it at boot.")
_NEW_POLICY = Effect(
    Impact.REPLACE,
    "A policy cannot change, nor be deleted while machines use it.",
    changes_outputs=True,
)
_NEW_ACCOUNT = Effect(Impact.REPLACE, "The service account is deleted.", changes_outputs=True)
_ROLES = Effect(Impact.IN_PLACE, "Only the account's roles change. Check what it may now do.")


def _with_disks(otherwise: EffectRule, then: EffectRule = _DISKS_LOST) -> EffectRule:
    def rule(edited: ModuleEdit) -> Effect:
        disks = edited.old.module.value("additional_persistent_disks")["count"].number
        return apply(then if disks else otherwise, edited)

    return rule


def _disk_count(edited: ModuleEdit) -> Effect:
    if edited.edit.new is None:
        return _DISKS_LOST
    return apply(by_direction(_DISKS_REASSIGNED, _DISKS_LOST), edited)


def _vm_deployment_name(edited: ModuleEdit) -> Effect:
    old, new = (built.groups[0].name for built in (edited.old, edited.new))
    return UNUSED if old == new else apply(_with_disks(NEW_VMS), edited)


def _image_name(edited: ModuleEdit) -> Effect:
    """Without a name, the module makes a new one for each build."""
    return _RENAMED_IMAGE if edited.edit.new else REBUILD


# modules/packer/custom-image. Whatever is not about the builder goes into the image.
IMAGE = EffectTable(
    {
        """zone machine_type disk_type subnetwork_name network_project_id omit_external_ip tags
        use_iap use_os_login service_account_email service_account_scopes state_timeout
        on_host_maintenance manifest_file labels enable_shielded_vm
        shielded_instance_config""": _BUILDER_ONLY,
        "image_storage_locations": Effect(Impact.IN_PLACE, "The next image is stored there."),
        "deployment_name": if_set("image_family", UNUSED, REBUILD),
        "image_name": _image_name,
    },
    removed=_IMAGE_STAYS,
    otherwise=REBUILD,
    has_state=False,
)

TABLES = {
    ModuleKind.CUSTOM_IMAGE: IMAGE,
    # modules/compute/vm-instance, which does not set allow_stopping_for_update; compute_instance.
    ModuleKind.VM_INSTANCE: EffectTable(
        {
            "instance_count": by_size(MORE_MACHINES, _with_disks(FEWER_MACHINES)),
            "project_id zone name_prefix add_deployment_name_before_prefix": _with_disks(NEW_VMS),
            "deployment_name": _vm_deployment_name,
            "additional_persistent_disks": _with_disks(UPDATED),
            "additional_persistent_disks.size": _with_disks(
                UPDATED, by_direction(UPDATED, _DISKS_LOST)
            ),
            "additional_persistent_disks.count": _with_disks(UPDATED, _disk_count),
            """instance_image disk_type local_ssd_count local_ssd_interface guest_accelerator
            bandwidth_tier placement_policy provisioning_model reservation_name
            network_interfaces kms_key""": NEW_VMS,
            "disk_size_gb": by_direction(UPDATED, NOT_KNOWN),
            "machine_type": by_devices(_STOPPED, NEW_VMS),
            """min_cpu_platform service_account_email service_account_scopes threads_per_core
            enable_shielded_vm shielded_instance_config
            network_interfaces.network network_interfaces.subnetwork
            network_interfaces.subnetwork_project""": _STOPPED,
            "network_self_link subnetwork_self_link": if_set(
                "network_interfaces", UNUSED, _STOPPED
            ),
            "startup_script network_storage metadata allow_automatic_updates": _NEXT_BOOT,
            """labels tags enable_oslogin disable_public_ips network_interfaces.access_config
            automatic_restart on_host_maintenance auto_delete_boot_disk""": UPDATED,
            "region": if_set("allocate_ip", NEW_VMS, UNUSED),
        },
        removed=_with_disks(NEW_VMS),
        new_code=UPDATED,
    ),
    # modules/compute/resource-policy; compute_resource_policy, which has no update.
    ModuleKind.RESOURCE_POLICY: EffectTable({}, removed=_NEW_POLICY, otherwise=_NEW_POLICY),
    # modules/project/service-account; google_service_account.
    ModuleKind.SERVICE_ACCOUNT: EffectTable(
        {
            "project_id deployment_name name": _NEW_ACCOUNT,
            "project_roles": _ROLES,
            "description display_name": UPDATED,
        },
        removed=_NEW_ACCOUNT,
    ),
    # modules/scripts/startup-script. A new script is judged by the modules that use it.
    ModuleKind.STARTUP_SCRIPT: EffectTable(
        {"labels bucket_viewers debug_file": UPDATED},
        removed=replace(PASSED_ON, changes_outputs=True),
        otherwise=NEW_SCRIPT,
    ),
    ModuleKind.DASHBOARD: EffectTable({}, removed=UPDATED, otherwise=UPDATED),
    ModuleKind.WAIT_FOR_STARTUP: EffectTable({}, removed=UNUSED, otherwise=UNUSED),
}
