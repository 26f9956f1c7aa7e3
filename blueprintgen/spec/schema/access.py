"""The keys of the `access` section."""

from blueprintgen.spec.schema.keys import EMAIL, TextFormat, list_of, only, section, text

_MEMBER = text(
    "",
    TextFormat(
        f"(user|group|serviceAccount):{EMAIL}|domain:[-.A-Za-z0-9]+",
        "an IAM principal such as user:ops@acme.com or group:research@acme.com",
    ),
)

ACCESS = only(
    "slurm vm mig",
    "it has no machine to log in to",
    section(
        "Who may log in. They get the roles that they need, for this cluster alone.",
        users=list_of("The IAM principals that may log in.", _MEMBER),
        admins=list_of("The IAM principals that may log in and use sudo.", _MEMBER),
    ),
)
