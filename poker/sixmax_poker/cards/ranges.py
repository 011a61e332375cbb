"""Ranges as players write them, read into one weight for each of the 1,326 combos."""

import logging
import re
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sixmax_poker.cards.deck import (
    CLASS_NAMES,
    COMBO_CARDS,
    COMBO_CLASS,
    RANKS,
    combo_index,
    parse_cards,
    plain_text,
)
from sixmax_poker.cards.starting_hands import top_share
from sixmax_schemas.equity import COMBOS, RangeSpec
from sixmax_schemas.errors import SixmaxError

log = logging.getLogger(__name__)

Weights = NDArray[np.float32]

MAX_RANGE_TEXT = 50_000

_RANK = "(?:10|[2-9tjqka])"
_CLASS = f"{_RANK}{_RANK}[so]?"
_NUMBER = r"(?:\d{1,9}(?:\.\d{0,20})?|\.\d{1,20})(?:e[-+]?\d{1,3})?"
_FLAGS = re.VERBOSE | re.ASCII | re.IGNORECASE
_TOKEN = re.compile(
    rf"""(?:(?P<everything>random|any)
          | (?:(?P<skip>{_NUMBER})\ ?%?\ ?-\ ?)?(?P<top>{_NUMBER})\ ?%
          | (?P<combo>{_RANK}[cdhs][,-]?\ ?{_RANK}[cdhs])
          | (?P<holding>{_RANK})x(?P<suits>[so]?)
          | (?P<first>{_CLASS})(?:\ ?(?P<plus>\+)|\ ?-\ ?(?P<last>{_CLASS}))?
        )(?:\ ?(?:(?P<percent>@)|:)\ ?(?P<weight>{_NUMBER})(?P<sign>%)?)?(?:[\ ,;]+|$|(?=[\[)}}]))""",
    _FLAGS,
)
# A group weights all that it holds: [50]KK,QQ[/50], 0.5(KK,QQ), 50%(KK,QQ). { KK,QQ } only encloses.
_GROUP_START = re.compile(
    rf"(?:(?P<percent>\[)?(?P<weight>{_NUMBER})(?P<sign>\ ?%)?(?(percent)\]|\()|(?P<brace>{{))[\ ,;]*", _FLAGS
)
_GROUP_END = re.compile(rf"(?P<end>[)}}]|\[/{_NUMBER}%?\])[\ ,;]*", _FLAGS)
# "AK:0,75" would otherwise drop AK and add 75, and "22,5%" would be a pair and 5%.
_DECIMAL_COMMA = re.compile(r"[:@]\ ?0,\d+(?![\w+:@.-])|(?<![\w.])\d+,\d+\ ?%")
_RANK_WORDS = ("deuce", "three", "four", "five", "six", "seven", "eight", "nine")
_CLASS_COMBOS = {name: np.flatnonzero(place == COMBO_CLASS) for place, name in enumerate(CLASS_NAMES)}


@lru_cache(maxsize=256)
def parse_range(text: str) -> Weights:
    """Read "22+, A2s+, T9s-76s, AhKh, 15%, AKs:0.5" or "random". A later token overrides an earlier one.

    The array is shared and read-only.
    """
    if len(text) > MAX_RANGE_TEXT:
        raise SixmaxError(f"a range can be at most {MAX_RANGE_TEXT:,} characters long")
    plain = " ".join(plain_text(text).split()).lstrip(" ,;")
    if number := _DECIMAL_COMMA.search(plain):
        raise SixmaxError(
            f"{number[0]!r:.24} in a range can be read two ways: write a decimal point in a number, "
            "or a space after a comma between hands"
        )
    weights = _read_weights(plain)
    if not weights.any():
        raise SixmaxError(f"the range {text[:40]!r} holds no hand")
    if re.fullmatch(r"([2-9])(?!\1)[2-9]", plain):
        hand = "-".join(_RANK_WORDS[RANKS.index(rank)] for rank in sorted(plain, reverse=True))
        share = "quarter" if plain == "25" else f"{plain}%"
        log.warning(
            "The range %s is read as %s. For the top %s of hands, write %s%%.", plain, hand, share, plain
        )
    weights.flags.writeable = False
    return weights


def range_weights(hands: RangeSpec) -> Weights:
    """The checked weights of a range in a message, read-only."""
    if hands.weights is None:
        return parse_range(hands.name)
    if len(hands.weights) != 4 * COMBOS:
        raise SixmaxError(f"the range {hands.name[:40]!r} needs {COMBOS:,} weights, one for each hand")
    weights = np.frombuffer(hands.weights, "<f4")
    if not (weights.min() >= 0 and weights.max() < np.inf):
        raise SixmaxError(f"the range {hands.name[:40]!r} has a weight that is negative or not a number")
    return weights


def weighted_range(name: str, weights: ArrayLike) -> RangeSpec:
    return RangeSpec(name, np.asarray(weights, "<f4").tobytes())


def _read_weights(text: str) -> Weights:
    weights = np.zeros(COMBOS, np.float32)
    groups = [("", 1.0)]  # What closes each open group, and the weight inside it.
    position = 0
    while position < len(text):
        closer, scale = groups[-1]
        if token := _GROUP_START.match(text, position):
            closer = f"[/{token[0][1:].rstrip(' ,;')}" if token["percent"] else "}" if token["brace"] else ")"
            groups.append((closer, scale * _weight(token)))
        elif (token := _GROUP_END.match(text, position)) and token["end"] == closer:
            groups.pop()
        elif token := _TOKEN.match(text, position):
            weights[_combos(token)] = scale * _weight(token)
        else:
            bad = re.split("[,;]", text[position : position + 20])[0].strip()
            raise SixmaxError(
                f"cannot read {bad!r} in a range: write hands such as 22+, A2s+, KQo, T9s-76s, AhKh, "
                "15%, random or AKs:0.5"
            )
        position = token.end()
    if len(groups) > 1:
        raise SixmaxError(f"a group in a range is not closed: {groups[-1][0]} is missing")
    return weights


def _shown(token: re.Match[str]) -> str:
    return repr(token[0].strip(" ,;"))


def _weight(token: re.Match[str]) -> float:
    weight = float(token["weight"] or 1) / (100 if token["percent"] or token["sign"] else 1)
    if weight > 1:
        raise SixmaxError(f"the weight in {_shown(token)} must be between 0 and 1, or 0% and 100%")
    return weight


def _combos(token: re.Match[str]) -> NDArray[np.intp]:
    if token["everything"]:
        return np.arange(COMBOS)
    if token["combo"]:
        return np.array([combo_index(*parse_cards(token["combo"]))])
    if token["holding"]:
        rank = RANKS.index(token["holding"].upper().replace("10", "T"))
        suited = COMBO_CARDS[:, 0] % 4 == COMBO_CARDS[:, 1] % 4
        unpaired = COMBO_CARDS[:, 0] // 4 != COMBO_CARDS[:, 1] // 4
        wanted = {"": True, "s": suited, "o": unpaired & ~suited}[token["suits"].lower()]
        return np.flatnonzero(np.any(rank == COMBO_CARDS // 4, axis=1) & wanted)
    if token["top"]:
        skip, top = sorted((float(token["skip"] or 0), float(token["top"])))
        if top > 100:
            raise SixmaxError(f"{_shown(token)} is more than 100% of hands")
        return np.flatnonzero(top_share(top / 100) & ~top_share(skip / 100))
    return np.concatenate([_CLASS_COMBOS[name] for name in _class_names(token)])


def _read_class(text: str) -> tuple[int, int, str]:
    plain = text.upper().replace("10", "T")
    low, high = sorted(map(RANKS.index, plain[:2]))
    suits = plain[2:].lower()
    if high == low and suits:
        raise SixmaxError(f"cannot read {text!r} in a range: a pair is neither suited nor offsuit")
    return high, low, suits


def _class_names(token: re.Match[str]) -> list[str]:
    high, low, suits = _read_class(token["first"])
    if token["plus"]:
        last_high, last_low, last_suits = (12, 12, "") if high == low else (high, high - 1, suits)
    else:
        last_high, last_low, last_suits = _read_class(token["last"] or token["first"])

    # A span moves either the kicker alone (A2s-A5s) or both cards in step (T9s-76s, 22-55).
    in_step = high - low == last_high - last_low
    kicker_only = high == last_high and high not in (low, last_low)
    if suits != last_suits or not (in_step or kicker_only):
        raise SixmaxError(f"the ends of {_shown(token)} do not match: write 22-55, A2s-A5s or T9s-76s")
    kickers = range(min(low, last_low), max(low, last_low) + 1)
    endings = [""] if high == low else list(suits or "so")
    return [
        RANKS[kicker + high - low if in_step else high] + RANKS[kicker] + ending
        for kicker in kickers
        for ending in endings
    ]
