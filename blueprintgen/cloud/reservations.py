"""The forms in which people name a reservation."""

import re

from blueprintgen.cloud.names import PROJECT, RESOURCE_NAME, ZONE
from blueprintgen.records import Record

_PART = "[-a-z0-9]+"
_FORM = (
    r"((https:)?//(www|compute)\.googleapis\.com/(compute/[a-z0-9]+/)?)?"
    rf"(projects/(?P<project>{PROJECT}|[0-9]+)/)?(zones/(?P<zone>{ZONE})/)?"
    rf"((?P<kind>reservations|futureReservations)/)?(?P<name>{RESOURCE_NAME})"
    rf"(/reservationBlocks/(?P<block>{_PART})(/reservationSubBlocks/(?P<sub_block>{_PART}))?)?/?"
)


class Reservation(Record):
    name: str
    project: str | None = None  # the owner of a shared one
    zone: str | None = None
    block: str | None = None
    sub_block: str | None = None
    future: bool = False

    @property
    def with_blocks(self) -> str:
        """`NAME[/reservationBlocks/B[/reservationSubBlocks/S]]`."""
        block = f"/reservationBlocks/{self.block}" if self.block else ""
        sub_block = f"/reservationSubBlocks/{self.sub_block}" if self.sub_block else ""
        return self.name + block + sub_block

    @property
    def path(self) -> str:
        """The form that Compute Engine's reservation affinity takes."""
        owner = f"projects/{self.project}/reservations/" if self.project else ""
        return owner + self.with_blocks


def parse_reservation(text: str) -> Reservation | None:
    """Read a name, a path or a full URL."""
    if "/" not in text:  # It can only be a name, and `_FORM` is slow to compile.
        return Reservation(text) if re.fullmatch(RESOURCE_NAME, text) else None
    match = re.fullmatch(_FORM, text)
    if not match:
        return None
    return Reservation(
        name=match["name"],
        project=match["project"],
        zone=match["zone"],
        block=match["block"],
        sub_block=match["sub_block"],
        future=match["kind"] == "futureReservations",
    )
