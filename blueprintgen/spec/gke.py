"""The `gke` section."""

import re
from collections.abc import Collection, Iterator
from datetime import date
from typing import Any

from blueprintgen.findings import Finding, refuse_any
from blueprintgen.prose import did_you_mean
from blueprintgen.spec.model.gke import Exclusion, GkeSpec, SiteManifest, Team
from blueprintgen.spec.schema.gke import GKE
from blueprintgen.spec.schema.keys import defaults_of
from blueprintgen.spec.source import Source

_RESERVED_NAMESPACE = r"default|(kube|gke|gmp)-.*|(kueue|jobset|lws)-system|nvidia-dra-driver-gpu"
# The limits on exclusions that stop every upgrade, from
# kubernetes-engine/docs/concepts/maintenance-windows-and-exclusions.
_MOST_EXCLUSIONS, _LONGEST_EXCLUSION_DAYS = 3, 90


def resolve_gke(data: dict[str, Any], stores: Collection[str], source: Source) -> GkeSpec:
    data = defaults_of(GKE) | data
    teams = {
        name: defaults_of(GKE["schema"]["teams"]) | team
        for name, team in data.get("teams", {}).items()
    }
    maintenance = data.get("maintenance", {})
    refuse_any(_team_faults(data, stores, source))
    plain = {
        key: value
        for key, value in data.items()
        if key not in ("teams", "manifests", "maintenance")
    }
    if "registry" in plain:
        plain["registry"] = plain["registry"].rstrip("/")
    return GkeSpec(
        **plain,
        teams=tuple(
            Team(
                name=name,
                share=team["share"],
                storage={s: access for s, access in team.get("storage", {}).items() if s in stores},
                members=tuple(dict.fromkeys(team.get("members", ()))),
            )
            for name, team in sorted(teams.items())
        ),
        manifests=_manifests(data.get("manifests"), source / "manifests"),
        maintenance_start=maintenance.get("start"),
        exclusions=_exclusions(
            maintenance.get("exclusions", []), source / "maintenance" / "exclusions"
        ),
    )


def _manifests(paths: list[str] | None, source: Source) -> tuple[SiteManifest, ...]:
    if not paths:
        return ()
    from blueprintgen.spec.manifests import resolve_manifests

    return resolve_manifests(paths, source)


def _team_faults(
    data: dict[str, Any], stores: Collection[str], source: Source
) -> Iterator[Finding]:
    teams = data.get("teams", {})
    if teams and data.get("kueue") is False:
        message = "without Kueue, nothing holds the teams to their shares"
        yield (source / "kueue").error(message, "Remove `kueue: false`.", "spec-unsupported")
    for name, team in teams.items():
        place = source / "teams" / name
        if re.fullmatch(_RESERVED_NAMESPACE, name):
            yield place.error(
                f"the cluster has its own use for the namespace {name}", "Rename the team."
            )
        for store in team.get("storage", {}):
            if store not in stores and not (place / "storage" / store).is_inherited:
                remedy = did_you_mean(store, stores, "Add it under `storage`.")
                yield (place / "storage" / store).error(f"there is no storage {store}", remedy)


def _exclusions(items: list[dict[str, str]], source: Source) -> tuple[Exclusion, ...]:
    if len(items) > _MOST_EXCLUSIONS:
        message = f"GKE takes {_MOST_EXCLUSIONS} exclusions that stop every upgrade"
        raise source.refusal(message, "Remove those that are over.")
    exclusions: dict[str, Exclusion] = {}
    for index, item in enumerate(items):
        first, last = (_day(item[key], source / index / key) for key in ("from", "to"))
        if not 0 <= (last - first).days < _LONGEST_EXCLUSION_DAYS:
            message = f"the exclusion {item['name']} runs from {first} to {last}"
            remedy = f"Let it last 1 to {_LONGEST_EXCLUSION_DAYS} days."
            raise (source / index / "to").refusal(message, remedy)
        if item["name"] in (*exclusions, "keep-nodes"):
            raise (source / index / "name").refusal(
                f"{item['name']} is taken", "Choose another name."
            )
        exclusions[item["name"]] = Exclusion(item["name"], first, last)
    return tuple(exclusions.values())


def _day(text: str, source: Source) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise source.refusal(
            f"there is no day {text}", "Write a date such as 2027-01-31."
        ) from None
