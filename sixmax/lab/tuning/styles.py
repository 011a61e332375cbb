"""The action model's terms, and the styles that it starts from, as frequencies and slopes.

`preset` and `wide` follow the measurements of Open Poker's population that the Triplo, SvanBot and
Brady projects published in 2026. `regular` does before the flop. Its slopes are rounded from a logistic
regression on simulated regulars and on the Pluribus hands of the PHH dataset, and `tight` and `wide` lean
the same way. Everything else is a judgement about how such players behave, which the model corrects as it
watches. No published figure was moved.
"""

from typing import NamedTuple

# fmt: off
STYLES =          ("preset", "regular", "tight", "wide", "station", "maniac", "shover")
SHARES =          (0.56,     0.17,      0.06,    0.05,   0.05,      0.035,    0.025)
OPTIMISM =        (0.05,     0.15,      0.15,    0.15,   0.15,      0.15,     0.15)
BALANCED_SHARE = 0.05
"""Of players who start from the sound style."""
SIZES = (
    (0.65, 0.65, 0.7, 0.9, 0.5, 0.9, 20.0),  # Open
    (0.9,  1.0,  0.9, 1.0, 0.7, 1.0, 10.0),  # Re-raise
    (0.7,  0.6,  0.6, 0.7, 0.5, 0.9, 3.0),   # Bet
    (0.75, 0.8,  0.8, 0.8, 0.6, 0.9, 3.0),   # Raise
)

# Each term, with its standard deviation among players of one style, in log-odds.
_OPENS = {"open_utg": 0.5, "open_hj": 0.5, "open_co": 0.5, "open_btn": 0.6, "open_sb": 0.7}
_STREETS = {"flop": 0.4, "turn": 0.4, "river": 0.5}
_HANDS = {"pair": 0.6, "top_pair": 0.7, "strong": 0.7, "nuts": 0.5, "draw": 0.6, "made": 0.5}
_LARGE_POTS = {"stake beaten": 0.25, "deep_stake beaten": 0.4, "earlier_raises beaten": 0.3}
_LARGE_BETS = {"overbet beaten": 0.4, "reraised beaten": 0.4}
_BY_CHOICE = {
    "preflop_plays": {
        "": 1.0, **_OPENS, "unraised": 0.6, "unraised callers": 0.4, "unraised playable": 0.6,
        "vs_open": 0.7, "vs_open in_sb": 0.5, "vs_open in_bb": 0.8, "vs_open entered": 1.0,
        "vs_open callers": 0.3, "vs_open playable": 0.6,
        "vs_3bet": 1.8, "vs_4bet": 2.0, "reraised cold": 1.8, "reraised premium": 0.5,
        "size": 0.6, "overbet": 1.0, "huge": 0.8, "stake": 0.6, "two_handed": 1.2,
        "committed": 1.0, "stake premium": 0.2,
        "vs_open steal": 0.5, "reraised steal": 0.4, "in_bb in_position": 0.7, "reraised in_position": 0.5,
        "vs_open in_bb playable": 0.5, "reraised callers": 0.4, "reraised cold playable": 0.5,
        "bluffed": 0.2, "reraised bluffed": 0.3, "stake bluffed": 0.25,
    },
    "preflop_raises": {
        "": 0.9, "unraised": 1.0, "option_bb": 0.8, "open_sb": 0.8, "unraised callers": 0.6,
        "unraised playable": 0.5, "vs_open": 0.7, "vs_open premium": 0.6,
        "vs_3bet": 1.0, "vs_4bet": 1.5, "reraised premium": 0.6, "huge": 0.5, "two_handed": 0.8,
        "vs_open in_bb": 0.5, "vs_open entered": 0.5, "unraised callers playable": 0.5, "stake premium": 0.2,
        "option_bb playable": 0.5, "vs_open steal": 0.3, "reraised steal": 0.3, "vs_open rank": 1.5,
        "reraised cold": 0.8,
    },
    "preflop_size": {
        "over_pot": 1.8, "over_pot unraised": 1.2, "over_pot premium": 0.4,
        "over_two_pots": 1.5, "over_two_pots premium": 0.4,
    },
    "continues": {
        "": 0.7, **_STREETS, **_HANDS, "river made": 0.5, "turn draw": 0.5,
        "reraised": 0.7, "raise_war": 0.5, "multiway": 0.35, "leader": 0.3, "last_to_act": 0.25,
        "size": 0.5, "overbet": 0.8, "huge": 0.7, "river size": 0.3, "river overbet": 0.3,
        "stake": 0.35, "all_in": 0.5, "committed": 0.6, "limped_pot": 0.3, **_LARGE_POTS, **_LARGE_BETS,
        "image": 1.1, "flop image": 0.7, "bluffed": 0.25, "deep_stake bluffed": 0.4, "rank": 1.2,
    },
    "raises": {
        "": 0.8, **_STREETS, **_HANDS, "river pair": 0.5, "river strong": 0.7,
        "reraised": 0.8, "reraised made": 0.5, "multiway": 0.3, "size": 0.3, "overbet": 0.6, "huge": 0.5,
        "stake": 0.3, **_LARGE_POTS, **_LARGE_BETS, "image": 0.6,
        "low_rank": 0.6, "middle_rank": 0.5, "top_rank": 0.6, "river top_rank": 0.6,
    },
    "size": {
        "over_half_pot": 1.5, "over_half_pot flop": 0.7, "over_half_pot made": 0.6,
        "over_half_pot strong": 0.6, "over_pot": 1.5, "over_pot river": 0.5, "over_pot made": 0.6,
        "over_pot pair": 0.5, "over_pot strong": 0.6, "over_pot stake beaten": 0.25,
        "over_two_pots": 1.5, "over_two_pots made": 0.5, "over_half_pot facing_bet": 1.5, "top_rank": 0.4,
    },
    "bets": {
        "": 0.6, **_STREETS, **_HANDS, "turn made": 0.3,
        "river pair": 0.6, "river top_pair": 0.6, "river strong": 0.7,
        "leader": 0.5, "leader flop": 0.5, "before_leader": 0.6, "last_to_act": 0.35,
        "checked_through": 0.35, "multiway": 0.3, "stake": 0.25, "limped_pot": 0.3, **_LARGE_POTS,
        "high_rank": 0.4, "river high_rank": 0.6, "river low_rank": 0.7, "multiway made": 0.3,
        "last_to_act high_rank": 0.4, "last_to_act low_rank": 0.5,
    },
}
TERMS = {f"{choice} {words}".strip(): sd for choice, sds in _BY_CHOICE.items() for words, sd in sds.items()}
# How strength counts in large pots is learned from everyone together, with this standard deviation.
POOLED_TERMS = {term: 0.5 for term in TERMS if term.endswith((" beaten", "stake premium"))}

# In log-odds, by style. A term that is neither here nor in `FREQUENCIES` starts at zero.
SLOPES: dict[str, tuple[float, ...]] = {
    "preflop_plays unraised playable":          (3.3,  3.3,  3.0,  2.5,  1.5,  1.2,  2.0),
    "preflop_plays vs_open playable":           (2.9,  2.7,  2.7,  2.3,  1.5,  1.2,  2.0),
    "preflop_plays reraised premium":           (1.8,  2.0,  2.2,  1.8,  1.2,  1.1,  1.5),
    "preflop_plays vs_open entered":            (1.2,  0.6,  1.0,  1.0,  2.0,  1.5,  1.0),
    "preflop_plays size":                       (-0.2, -1.0, -1.1, -0.9, -0.4, -0.3, 0.0),
    "preflop_plays overbet":                    (-1.2, -1.8, -1.8, -1.6, -0.8, -0.6, -0.2),
    "preflop_plays huge":                       (-1.6, -1.4, -1.4, -1.4, -1.0, -0.8, -0.3),
    "preflop_plays stake":                      (-0.6, -1.1, -1.0, -0.9, -0.5, -0.3, -0.2),
    "preflop_plays two_handed":                 (0.8,  2.5,  1.0,  1.5,  0.5,  0.5,  0.5),
    "preflop_plays stake premium":              (0.1,  0.2,  0.2,  0.2,  0.1,  0.05, 0.0),
    "preflop_plays committed":                  (7.0,  7.5,  8.0,  8.0,  6.0,  6.0,  4.0),
    "preflop_plays vs_open steal":              (0.0,  1.1,  0.8,  0.8,  0.2,  0.2,  0.2),
    "preflop_plays reraised steal":             (0.0,  0.3,  0.3,  0.2,  0.0,  0.0,  0.0),
    "preflop_plays reraised in_position":       (0.0,  0.3,  0.3,  0.3,  0.0,  0.0,  0.0),
    "preflop_plays vs_open in_bb playable":     (-0.4, -1.0, -0.7, -0.7, 0.0,  0.0,  0.0),
    "preflop_plays reraised callers":           (-0.3, -0.4, -0.4, -0.3, 0.0,  0.0,  0.0),
    "preflop_plays reraised cold playable":     (0.8,  0.5,  0.5,  0.5,  0.3,  0.3,  0.3),
    "preflop_plays bluffed":                    (0.1,  0.15, 0.15, 0.15, 0.1,  0.1,  0.1),
    "preflop_plays reraised bluffed":           (0.2,  0.4,  0.4,  0.4,  0.2,  0.2,  0.2),
    "preflop_plays stake bluffed":              (0.4,  0.7,  0.7,  0.7,  0.4,  0.4,  0.4),
    "preflop_raises unraised playable":         (1.4,  1.1,  1.1,  0.8,  1.2,  0.6,  0.8),
    "preflop_raises unraised callers":          (-0.4, -1.5, -1.2, -0.8, -0.2, 0.0,  0.0),
    "preflop_raises vs_open premium":           (2.1,  1.3,  2.0,  1.1,  1.4,  0.6,  0.5),
    "preflop_raises reraised premium":          (1.6,  1.7,  2.0,  1.3,  1.3,  0.6,  0.5),
    "preflop_raises two_handed":                (0.2,  0.6,  0.2,  0.5,  0.0,  0.0,  0.0),
    "preflop_raises stake premium":             (0.1,  0.3,  0.3,  0.2,  0.1,  0.05, 0.0),
    "preflop_raises vs_open steal":             (0.0,  0.3,  0.2,  0.2,  0.0,  0.0,  0.0),
    "preflop_raises reraised steal":            (0.0,  0.5,  0.4,  0.3,  0.0,  0.0,  0.0),
    "preflop_raises vs_open rank":              (0.0,  -3.5, -1.0, -2.5, 0.0,  0.0,  0.0),
    "preflop_raises unraised callers playable": (0.0,  0.7,  0.5,  0.4,  0.0,  0.0,  0.0),
    "preflop_raises vs_open in_bb":             (0.0,  -0.8, -0.4, -0.5, 0.0,  0.0,  0.0),
    "preflop_raises vs_open entered":           (0.0,  -0.6, -0.4, -0.4, 0.0,  0.0,  0.0),
    "preflop_size over_pot premium":            (0.2,  0.1,  0.2,  0.3,  0.3,  0.1,  0.0),
    "preflop_size over_two_pots premium":       (0.3,  0.4,  0.4,  0.4,  0.3,  0.1,  0.0),
    "continues pair":                           (3.0,  1.1,  1.3,  1.2,  1.5,  1.0,  1.3),
    "continues top_pair":                       (2.3,  1.7,  2.3,  1.6,  1.5,  1.2,  1.8),
    "continues strong":                         (2.1,  2.6,  2.8,  2.4,  1.5,  1.5,  1.8),
    "continues nuts":                           (3.0,  4.0,  4.0,  4.0,  2.0,  2.0,  2.0),
    "continues draw":                           (1.8,  1.9,  1.6,  1.9,  1.6,  1.1,  1.4),
    "continues reraised":                       (0.0,  -0.7, -1.0, -0.6, 0.0,  0.0,  0.0),
    "continues raise_war":                      (0.0,  -0.2, -0.3, -0.2, 0.0,  0.0,  0.0),
    "continues multiway":                       (-0.2, -1.2, -1.0, -1.0, -0.2, -0.2, -0.2),
    "continues size":                           (-0.1, -1.4, -1.3, -1.2, -0.5, -0.4, -0.3),
    "continues overbet":                        (-0.4, -1.6, -1.5, -1.3, -0.6, -0.5, -0.3),
    "continues huge":                           (-2.0, -1.1, -1.1, -1.1, -0.9, -0.8, -0.4),
    "continues stake":                          (-0.1, -0.15, -0.3, -0.1, -0.2, -0.1, -0.1),
    "continues image":                          (0.0,  0.6,  0.4,  0.8,  0.0,  0.6,  0.0),
    "continues bluffed":                        (0.0,  0.1,  0.1,  0.1,  0.1,  0.1,  0.1),
    "continues committed":                      (0.5,  1.4,  1.5,  1.5,  1.0,  1.0,  1.0),
    "continues turn draw":                      (0.0,  -1.0, -0.8, -0.8, -0.3, -0.2, -0.2),
    "continues stake beaten":                   (0.0,  -0.6, -0.7, -0.5, -0.2, -0.1, -0.1),
    "continues earlier_raises beaten":          (0.0,  -0.25, -0.3, -0.2, 0.0,  0.0,  0.0),
    "continues deep_stake bluffed":             (1.5,  1.5,  1.5,  1.5,  1.5,  1.0,  1.0),
    "continues rank":                           (0.0,  3.9,  2.8,  3.0,  1.0,  1.0,  1.0),
    "continues river made":                     (0.0,  -0.5, -0.3, -0.3, 0.0,  0.0,  0.0),
    "continues leader":                         (0.0,  0.3,  0.2,  0.2,  0.0,  0.0,  0.0),
    "continues limped_pot":                     (0.0,  0.3,  0.2,  0.2,  0.0,  0.0,  0.0),
    "raises pair":                              (0.0,  -0.7, -0.3, -0.5, 0.0,  0.0,  0.0),
    "raises top_pair":                          (0.2,  0.2,  0.4,  0.3,  0.5,  0.5,  1.0),
    "raises strong":                            (0.4,  3.0,  3.0,  1.9,  2.2,  0.8,  1.0),
    "raises nuts":                              (0.3,  0.5,  0.8,  0.5,  1.2,  0.5,  0.5),
    "raises draw":                              (0.0,  1.1,  0.3,  1.0,  0.0,  0.4,  0.4),
    "raises river strong":                      (1.5,  0.4,  0.5,  0.5,  0.5,  0.3,  0.0),
    "raises reraised":                          (-1.0, -0.7, -0.9, -0.6, -0.8, -0.3, 0.0),
    "raises reraised made":                     (0.5,  0.4,  0.5,  0.4,  0.4,  0.2,  0.0),
    "raises multiway":                          (0.0,  -0.3, -0.3, -0.3, 0.0,  0.0,  0.0),
    "raises size":                              (0.0,  -0.3, -0.3, -0.3, -0.1, -0.2, 0.0),
    "raises overbet":                           (-0.2, -0.6, -0.4, -0.6, -0.2, -0.2, 0.0),
    "raises stake":                             (-0.1, 0.2,  0.1,  0.2,  -0.1, -0.1, 0.0),
    "raises stake beaten":                      (-0.2, -0.9, -1.1, -0.8, -0.6, -0.3, -0.1),
    "raises earlier_raises beaten":             (-0.2, -0.4, -0.5, -0.4, -0.3, -0.1, 0.0),
    "raises overbet beaten":                    (-0.1, -0.8, -0.8, -0.6, -0.3, -0.1, 0.0),
    "raises reraised beaten":                   (-0.1, -0.7, -0.8, -0.6, -0.4, -0.1, 0.0),
    "raises deep_stake beaten":                 (-2.5, -1.5, -1.5, -1.5, -1.5, -0.4, -0.1),
    "raises low_rank":                          (0.0,  -0.9, -0.3, -0.7, 0.0,  -0.3, 0.0),
    "raises middle_rank":                       (0.0,  -0.8, -0.3, -0.6, 0.0,  -0.2, 0.0),
    "raises top_rank":                          (0.0,  0.7,  0.6,  0.6,  0.3,  0.2,  0.2),
    "raises river top_rank":                    (0.0,  0.6,  0.5,  0.5,  0.3,  0.2,  0.2),
    "size over_half_pot made":                  (0.0,  0.2,  0.3,  0.3,  0.4,  0.1,  0.1),
    "size over_pot made":                       (0.5,  0.5,  0.7,  0.5,  0.7,  0.2,  0.1),
    "size over_two_pots made":                  (0.7,  0.8,  0.8,  0.8,  0.7,  0.2,  0.1),
    "size over_pot stake beaten":               (-0.2, -0.3, -0.5, -0.3, -0.4, -0.1, 0.0),
    "size over_half_pot flop":                  (0.0,  -1.5, -1.0, -0.8, 0.0,  0.0,  0.0),
    "size over_pot river":                      (0.0,  0.6,  0.3,  0.5,  0.0,  0.0,  0.0),
    "size over_half_pot strong":                (0.0,  0.4,  0.2,  0.3,  0.0,  0.0,  0.0),
    "bets pair":                                (0.3,  -0.9, -0.3, -0.6, 0.3,  0.0,  0.2),
    "bets top_pair":                            (1.4,  1.2,  1.8,  1.0,  1.4,  0.8,  1.5),
    "bets strong":                              (0.1,  0.9,  1.2,  0.8,  1.5,  0.5,  0.8),
    "bets draw":                                (0.2,  0.8,  0.4,  0.9,  0.2,  0.5,  0.5),
    "bets river top_pair":                      (-0.6, 0.2,  0.0,  0.1,  -0.3, 0.0,  0.0),
    "bets river strong":                        (3.4,  0.7,  0.9,  0.7,  1.0,  0.5,  0.3),
    "bets leader":                              (0.1,  0.7,  0.4,  0.6,  0.2,  0.3,  0.0),
    "bets leader flop":                         (0.0,  0.3,  0.4,  0.4,  0.2,  0.2,  0.0),
    "bets before_leader":                       (-0.1, -1.4, -1.0, -1.1, -0.3, -0.2, 0.0),
    "bets last_to_act":                         (0.0,  0.2,  0.2,  0.3,  0.1,  0.2,  0.0),
    "bets multiway":                            (-0.1, -1.3, -1.1, -1.0, -0.3, -0.3, -0.2),
    "bets river pair":                          (0.0,  -0.8, -0.3, -0.7, 0.0,  -0.2, 0.0),
    "bets stake beaten":                        (0.0,  -0.5, -0.6, -0.4, -0.3, -0.1, 0.0),
    "bets deep_stake beaten":                   (-0.8, -0.5, -0.5, -0.5, -0.5, -0.2, 0.0),
    "bets earlier_raises beaten":               (0.0,  -0.1, -0.2, -0.1, 0.0,  0.0,  0.0),
    "bets nuts":                                (0.0,  -0.5, -0.2, -0.3, 0.0,  0.0,  0.0),
    "bets turn made":                           (0.0,  0.2,  0.1,  0.1,  0.0,  0.0,  0.0),
    "bets multiway made":                       (0.0,  1.0,  0.8,  0.7,  0.2,  0.2,  0.2),
    "bets high_rank":                           (0.0,  0.4,  0.4,  0.3,  0.0,  0.0,  0.0),
    "bets river high_rank":                     (0.0,  0.6,  0.5,  0.5,  0.0,  0.0,  0.0),
    "bets river low_rank":                      (0.0,  -0.8, -0.2, -0.7, 0.0,  -0.3, 0.0),
    "bets last_to_act high_rank":               (0.0,  0.6,  0.4,  0.4,  0.0,  0.0,  0.0),
    "bets last_to_act low_rank":                (0.0,  -0.3, 0.0,  -0.3, 0.0,  0.0,  0.0),
}
# fmt: on


class Frequency(NamedTuple):
    """A term is solved so that its last choice in these lines is a yes this often, on average."""

    term: str
    lines: tuple[str, ...]
    """Six-handed, from under the gun: f folds, c checks or calls, a number raises by that many pots."""
    by_style: tuple[float, ...]


_SB_FACING_OPEN = ("f .7 f f c", "f f f .7 c")
_BB_FACING_OPEN = ("f .7 f f f c", "f f f .7 f c")
# The cutoff opens and the big blind calls; then the flop, and the turn, is checked through or bet and called.
_FLOP = ("f f .7 f f c",)
_TURN = tuple(f"{line} {street}" for line in _FLOP for street in ("c c", "c .66 c"))
_RIVER = tuple(f"{line} {street}" for line in _TURN for street in ("c c", "c .7 c"))


def _either(lines: tuple[str, ...], *endings: str) -> tuple[str, ...]:
    return tuple(f"{line} {ending}" for line in lines for ending in endings)


# fmt: off
FREQUENCIES = (
    Frequency("preflop_plays open_utg",        ("c",),                  (.24, .17, .10, .52, .55, .70, .30)),
    Frequency("preflop_plays open_hj",         ("f c",),                (.33, .21, .12, .58, .57, .72, .30)),
    Frequency("preflop_plays open_co",         ("f f c",),              (.345, .28, .15, .65, .60, .75, .32)),
    Frequency("preflop_plays open_btn",        ("f f f c",),            (.485, .38, .20, .72, .63, .80, .35)),
    Frequency("preflop_plays open_sb",         ("f f f f c",),          (.42, .38, .20, .70, .72, .80, .35)),
    Frequency("preflop_plays vs_open",         ("f .7 c",),             (.28, .19, .10, .33, .52, .62, .25)),
    Frequency("preflop_plays vs_open in_sb",   _SB_FACING_OPEN,         (.29, .20, .10, .33, .55, .64, .25)),
    Frequency("preflop_plays vs_open in_bb",   _BB_FACING_OPEN,         (.32, .38, .17, .50, .68, .72, .28)),
    Frequency("preflop_raises unraised",       ("f f .7",),             (.92, .97, .92, .97, .15, .88, .92)),
    Frequency("preflop_raises option_bb",      ("f f c f f .9",),       (.21, .17, .10, .30, .07, .55, .30)),
    Frequency("preflop_raises vs_open",        ("f .7 .9",),            (.11, .30, .30, .30, .04, .45, .88)),
    Frequency("preflop_plays vs_3bet",         ("f f .7 .9 f f c",),    (.80, .55, .50, .75, .92, .85, .92)),
    Frequency("preflop_plays reraised cold",   ("f .7 .9 c",),          (.09, .06, .03, .08, .25, .35, .18)),
    Frequency("preflop_raises vs_3bet",        ("f f .7 .9 f f .7",),   (.07, .22, .28, .15, .08, .42, .88)),
    Frequency("preflop_plays vs_4bet",         ("f f .7 .9 f f .7 c",), (.97, .55, .70, .60, .95, .85, .95)),
    Frequency("preflop_raises vs_4bet",        ("f f .7 .9 f f .7 .7",), (.78, .40, .55, .35, .25, .50, .90)),
    Frequency("preflop_size over_pot",         ("f .7 1.5",),           (.12, .20, .12, .25, .08, .30, .92)),
    Frequency("preflop_size over_pot unraised", ("f f 1.5",),           (.02, .04, .04, .30, .04, .25, .92)),
    Frequency("preflop_size over_two_pots",    ("f f 3",),              (.55, .12, .20, .05, .25, .30, .96)),
    Frequency("bets flop",       _either(_FLOP, ".7", "c .7"),          (.24, .36, .28, .44, .14, .62, .40)),
    Frequency("continues flop",  _either(_FLOP, "c .66 c", ".66 c"),    (.58, .60, .47, .60, .80, .74, .55)),
    Frequency("raises flop",     _either(_FLOP, "c .66 .8", ".66 .8"),  (.35, .16, .15, .20, .05, .45, .80)),
    Frequency("bets turn",       _either(_TURN, ".7", "c .7"),          (.29, .35, .26, .42, .15, .60, .40)),
    Frequency("continues turn",  _either(_TURN, "c .7 c", ".7 c"),      (.80, .63, .52, .63, .82, .76, .60)),
    Frequency("raises turn",     _either(_TURN, "c .7 .8", ".7 .8"),    (.27, .12, .13, .16, .05, .42, .80)),
    Frequency("bets river",      _either(_RIVER, ".7", "c .7"),         (.22, .33, .25, .40, .16, .58, .40)),
    Frequency("continues river", _either(_RIVER, "c .7 c", ".7 c"),     (.87, .58, .48, .60, .78, .72, .60)),
    Frequency("raises river",    _either(_RIVER, "c .7 .8", ".7 .8"),   (.17, .11, .12, .14, .05, .38, .80)),
    Frequency("size over_half_pot", _either(_TURN, "c .7"),             (.97, .72, .72, .78, .50, .85, .96)),
    Frequency("size over_pot",      _either(_TURN, "c 1.5"),            (.02, .06, .04, .10, .04, .25, .90)),
    Frequency("size over_two_pots", _either(_TURN, "c 3"),              (.35, .20, .25, .20, .30, .35, .92)),
)
# fmt: on
