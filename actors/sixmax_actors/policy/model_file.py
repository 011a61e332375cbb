"""Reads a model file, and checks that a policy may run beside the model that a bot has."""

from pathlib import Path

import msgspec

from sixmax_actors.support.textfile import MB, read_text
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.model import MODEL_VERSION, FittedModel
from sixmax_schemas.requests import PolicySpec


class _Label(msgspec.Struct):
    sixmax_model: int


def read_model_file(path: Path) -> FittedModel:
    # These load Numba, which a policy with no model of its own can do without.
    from sixmax_poker.model.population import Prior
    from sixmax_poker.search.leaf_value import LEAF_FEATURES

    text = read_text(path, max_bytes=4 * MB)
    try:
        if (version := msgspec.json.decode(text, type=_Label).sixmax_model) != MODEL_VERSION:
            raise SixmaxError(f"its version is {version}, and this sixmax reads {MODEL_VERSION}")
        model = msgspec.json.decode(text, type=FittedModel)
        Prior.of(model)
        for name in set().union(*model.leaf_weights.values()) - set(LEAF_FEATURES):
            raise SixmaxError(f"there is no leaf feature {name!r:.60}")
    except (SixmaxError, ValueError, RecursionError) as error:
        raise SixmaxError(f"{path} is not a usable model file: {str(error)[:300]}") from None
    return model


def require_model(policy: PolicySpec, model: FittedModel | None, bot: str) -> None:
    """Refuse a policy that names another model than the bot's. One that names none takes the bot's."""
    if policy.model is None:
        return
    from sixmax_poker.model.population import shipped_model

    if policy.model != (model or shipped_model()):
        raise SixmaxError(
            f"{policy.version} names another model than {bot}'s, and a bot keeps its reads under one model. "
            "Compare the two with `sixmax duel`, or change the bot's model in the config and restart it"
        )
