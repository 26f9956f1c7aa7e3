"""Which of the spec's `packages` and `scripts` one image or one kind of machine gets."""

import hashlib

from blueprintgen.plan.runners import Runner, placed
from blueprintgen.records import Record, replace
from blueprintgen.spec.model import Spec
from blueprintgen.spec.site import SiteScript, When


class SiteSoftware(Record):
    packages: tuple[str, ...] = ()
    scripts: tuple[SiteScript, ...] = ()
    needs_ansible: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.packages or self.scripts or self.needs_ansible)

    @property
    def has_job_hooks(self) -> bool:
        return any(script.when.is_job_hook for script in self.scripts)

    @property
    def for_image(self) -> "SiteSoftware":
        return replace(self, scripts=tuple(s for s in self.scripts if s.when is When.BUILD))

    def without(self, in_image: "SiteSoftware") -> "SiteSoftware":
        """What is left for a machine whose image holds some of it."""
        scripts = tuple(script for script in self.scripts if script not in in_image.scripts)
        packages = tuple(name for name in self.packages if name not in in_image.packages)
        return SiteSoftware(packages, scripts, self.needs_ansible and not in_image.needs_ansible)

    @property
    def checksum(self) -> str:
        parts = [*self.packages, *(script.text for script in self.scripts)]
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:8]

    @property
    def settings(self) -> dict[str, str]:
        """For templates/node/components/site.sh."""
        if self.is_empty:
            return {}
        return {
            "SITE_PACKAGES": " ".join(self.packages),
            "SITE_PLAYBOOKS": "yes" if self.needs_ansible else "no",
            **{
                f"SITE_{when.name}": " ".join(s.filename for s in self.scripts if s.when is when)
                for when in When
            },
        }

    @property
    def runners(self) -> list[Runner]:
        return [placed(each.path, f"site-{each.filename}") for each in self.scripts]


NO_SITE_SOFTWARE = SiteSoftware()


def site_software(spec: Spec, machine: str) -> SiteSoftware:
    """`machine` is a pool's name, `login` or `controller`."""
    scripts = tuple(script for script in spec.scripts if script.runs_on(machine))
    return SiteSoftware(spec.packages, scripts, any(script.is_playbook for script in scripts))
