"""The sound style: what the model takes a player for until it predicts them better. It comes from theory.

After the flop it goes by a hand's rank in its own range. Against a bet of s pots it goes on with about the
best 1 / (1 + s), the minimum defence frequency. It bets the top of its range, checks some of that too, and on
the river adds about s / (1 + s) bluffs from the bottom for each value bet.
The slopes are judged, and none is fitted.
"""

from sixmax_schemas.model import BetSizes

SIZES = BetSizes(open=0.6, reraise=1.0, bet=0.7, raise_=0.8)

# fmt: off
# In log-odds.
SLOPES = {
    "preflop_plays unraised playable": 2.5, "preflop_plays vs_open playable": 2.0,
    "preflop_plays reraised premium": 0.8, "preflop_plays entered rank": 5.0,
    "preflop_plays vs_open entered": 1.0, "preflop_plays size": -1.8, "preflop_plays overbet": -2.0,
    "preflop_plays huge": -1.3, "preflop_plays committed": 5.5, "preflop_plays stake": -0.4,
    "preflop_plays two_handed": 2.5, "preflop_plays vs_open callers": -0.3,
    "preflop_raises unraised playable": 0.3, "preflop_raises unraised callers": -0.8,
    "preflop_raises unraised callers playable": 0.4, "preflop_raises open_sb": -1.5,
    "preflop_raises option_bb playable": 0.4, "preflop_raises vs_open premium": 0.8,
    "preflop_raises vs_open in_bb": -0.6, "preflop_raises vs_open entered": -0.5,
    "preflop_raises reraised premium": 0.7, "preflop_raises entered top_rank": 1.0,
    "preflop_raises two_handed": 0.6, "preflop_raises huge": -0.5,
    "continues rank": 10.0, "continues top_rank": 2.0, "continues nuts": 3.0, "continues draw": 1.2,
    "continues turn draw": -0.8, "continues multiway": -2.2, "continues last_to_act": 0.4,
    "continues size": -2.1, "continues overbet": -2.3, "continues huge": -1.8, "continues committed": 0.5,
    "continues reraised": 0.2, "continues bluffed": 0.45,
    "continues deep_stake bluffed": 1.0,
    "raises low_rank": -0.3, "raises middle_rank": -1.2, "raises high_rank": 0.3, "raises top_rank": 2.2,
    "raises river middle_rank": -1.6, "raises river high_rank": 0.5, "raises river top_rank": 2.2,
    "raises draw": 0.8, "raises nuts": 0.3, "raises size": -0.6, "raises overbet": -0.8,
    "raises reraised": -0.3,
    "size middle_rank": -0.3, "size top_rank": 1.1, "size river middle_rank": -0.6,
    "size river high_rank": 0.6, "size over_half_pot flop": -1.0, "size over_pot river": 0.6,
    "bets middle_rank": -0.5, "bets high_rank": 1.0, "bets top_rank": 0.7, "bets draw": 0.8,
    "bets turn low_rank": -0.3, "bets turn high_rank": 0.7, "bets river low_rank": -2.4,
    "bets river middle_rank": 0.5, "bets river high_rank": 2.2, "bets river top_rank": 0.0,
    "bets last_to_act top_rank": 1.2, "bets leader": 0.4, "bets leader flop": 0.4,
    "bets before_leader": -1.5, "bets last_to_act": 0.4, "bets multiway": -0.7,
}
# In the lines of `styles.FREQUENCIES`.
FREQUENCIES = {
    "preflop_plays open_utg": 0.19, "preflop_plays open_hj": 0.23, "preflop_plays open_co": 0.29,
    "preflop_plays open_btn": 0.44, "preflop_plays open_sb": 0.55, "preflop_plays vs_open": 0.16,
    "preflop_plays vs_open in_sb": 0.17, "preflop_plays vs_open in_bb": 0.48,
    "preflop_plays vs_3bet": 0.55, "preflop_plays reraised cold": 0.05, "preflop_plays vs_4bet": 0.55,
    "preflop_raises unraised": 0.85, "preflop_raises option_bb": 0.25, "preflop_raises vs_open": 0.45,
    "preflop_raises vs_3bet": 0.25, "preflop_raises vs_4bet": 0.4,
    "preflop_size over_pot": 0.25, "preflop_size over_pot unraised": 0.05,
    "preflop_size over_two_pots": 0.2,
    "bets flop": 0.34, "bets turn": 0.34, "bets river": 0.34,
    "continues flop": 0.58, "continues turn": 0.58, "continues river": 0.59,
    "raises flop": 0.18, "raises turn": 0.15, "raises river": 0.17,
    "size over_half_pot": 0.65, "size over_pot": 0.18, "size over_two_pots": 0.15,
}
# fmt: on
