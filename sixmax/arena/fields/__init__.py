"""House bots for the arena and the simulator. They share nothing with the hero's model of them."""

from sixmax.arena.fields.bot import HouseBot
from sixmax.arena.fields.catalog import FIELDS, get_field
from sixmax.arena.fields.field import Field
from sixmax.arena.fields.strength import warm_up

__all__ = ["FIELDS", "Field", "HouseBot", "get_field", "warm_up"]
