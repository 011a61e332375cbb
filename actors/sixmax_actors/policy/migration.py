"""Parameters that a built-in policy once took. What was stored with one still opens, without it."""

import logging
from collections.abc import Callable

from msgspec.structs import replace

from sixmax_actors.policy.version import digest, edition
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.requests import PolicySpec

log = logging.getLogger(__name__)

_REMOVED = dict.fromkeys(("default", "blind"), ("deep_caution", "doubt"))


def migrated(spec: PolicySpec, where: object, warn: Callable[[str], None] = log.warning) -> PolicySpec:
    """A stored spec without its removed parameters. Its version is left for `as_installed` to renew."""
    if not (removed := _removed_from(spec)):
        return spec
    warn(f"{where}: {spec.name} no longer takes {' or '.join(removed)}, and plays without")
    kept = {name: value for name, value in spec.params.items() if name not in removed}
    return replace(spec, params=kept, former_params=digest(spec.params))


def refuse_removed(spec: PolicySpec) -> None:
    """Someone who asks for one now expects it to have an effect."""
    for name in _removed_from(spec):
        raise SixmaxError(f"{spec.name} no longer takes {name}: leave it out, or use caution to risk less")


def editions(spec: PolicySpec) -> set[str]:
    """Its edition, and the one that it had before any migration, which is no edit of the owner's."""
    found = {edition(spec.version)}
    if spec.former_params:
        found.add(f"{spec.name}+{spec.former_params}" + (f"+{digest(spec.model)}" if spec.model else ""))
    return found


def _removed_from(spec: PolicySpec) -> list[str]:
    return [name for name in _REMOVED.get(spec.name, ()) if name in spec.params]
