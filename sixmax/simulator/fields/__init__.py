"""Opponents for the arena and the simulator. Built-in bots share nothing with the hero's model of them."""

from sixmax.simulator.fields.bot import HouseBot
from sixmax.simulator.fields.catalog import FIELDS
from sixmax.simulator.fields.field import Field
from sixmax.simulator.fields.file import field_key, get_field
from sixmax.simulator.fields.strength import warm_up

__all__ = ["FIELDS", "Field", "HouseBot", "field_key", "get_field", "warm_up"]
