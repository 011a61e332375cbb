"""House bots for the arena and the simulator. They share nothing with the hero's model of them."""

from sixmax.simulator.fields.bot import HouseBot
from sixmax.simulator.fields.catalog import FIELDS, get_field
from sixmax.simulator.fields.field import Field
from sixmax.simulator.fields.strength import warm_up

__all__ = ["FIELDS", "Field", "HouseBot", "get_field", "warm_up"]
