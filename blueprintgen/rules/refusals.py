"""Descriptions of the finding ids that come from reading and writing files, not from a rule."""

REFUSALS = {
    "unreadable-file": "A file does not exist or cannot be read, or a folder holds no spec.",
    "text-encoding": "A file is neither UTF-8 nor UTF-16 text, or holds a control character.",
    "yaml-syntax": "A file, or a value on the command line, is not valid YAML.",
    "duplicate-key": "A map sets one key twice, so it is unclear which value is meant.",
    "input-limit": "A file is larger, deeper or asks for more than any real one.",
    "not-a-blueprint": "A file lacks the shape of a blueprint or of a deployment file.",
    "unknown-preset": (
        "No preset has that name or TPU type, or the accelerator does not run on that target."
    ),
    "unknown-rule": "The Python API was told to ignore a rule that does not exist.",
    "spec-key": "A spec has a key, or overrides a module, that does not exist.",
    "spec-value": (
        "A value in a spec is missing or malformed, or does not go with another. "
        "It is a warning for an empty pool or file system, and for a setting that Slurm lacks."
    ),
    "spec-extends": "A file that a spec extends cannot be read, or extends itself.",
    "spec-unsupported": (
        "The machine, the target or the Toolkit cannot do what the spec asks. "
        "It is a warning when the cluster still deploys, but not quite as written."
    ),
    "bad-override": "An override or extra module has a setting of a wrong name or type.",
    "override-drops": (
        "A warning that an override replaces something generated that the cluster needs. "
        "`key+` adds to a setting instead. A spec may list this id under `ignore`."
    ),
    "security-gap": (
        "A warning that a `security` key cannot cover some resource. "
        "A spec may list this id under `ignore`."
    ),
    "address-plan": "The ranges do not fit, or one that you set or that exists cannot be used.",
    "name-taken": "A neighbour has the same name, so their resources would collide.",
    "shared-state": "With `review`, two clusters keep Terraform's state in the same place.",
    "would-replace": (
        "A change would lose data, a GKE cluster or something that the lock holds. `--replace` "
        "accepts it. It is a warning when `--replace` names nothing that is lost."
    ),
    "lock-missing": "A folder has output, but not the lock that says what the live cluster holds.",
    "lock-unreadable": "A lock is damaged, holds a merge conflict, or is of a newer format.",
    "edited-file": "A generated file was edited, and the edit would be lost. `--force` drops it.",
    "foreign-file": "A file that blueprintgen did not write is where it would write one.",
    "stale-output": "With `generate --check`, a generated file differs from what the spec gives.",
    "orphaned-output": "With `review`, generated files are left without their spec.",
    "needs-approval": (
        "With `review`, a cluster has an impact or exposure that needs `--accept`, "
        "or one `--accept` would cover several clusters."
    ),
    "no-repository": "With `review`, git cannot find the repository or the base.",
    "cannot-import": (
        "With `import`, no preset has the machines, xpk's commands cannot be read, "
        "or an option is invalid."
    ),
    "write-failed": "The output folder could not be written, and is left as it was.",
}
