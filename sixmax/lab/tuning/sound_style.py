"""The sound style: what the model takes a player for until it predicts them better.

After the flop it goes mostly by a hand's rank in its own range. Against a bet of s pots it goes on with about
the best 1 / (1 + s), the minimum defence frequency. It bets the top of its range, checks some of that too,
and on the river adds bluffs from the bottom.

The frequencies and the answer to a size come from theory. The other slopes are rounded from a logistic
regression on 8,000 hands of Pluribus and its opponents (Brown and Sandholm, 2019; the PHH dataset).
"""

from sixmax_schemas.model import BetSizes

SIZES = BetSizes(open=0.6, reraise=1.0, bet=0.7, raise_=0.8)
OPTIMISM = 0.35

# fmt: off
# In log-odds.
SLOPES = {
    "preflop_plays unraised playable": 2.5, "preflop_plays vs_open playable": 2.1,
    "preflop_plays vs_open in_bb playable": -0.6, "preflop_plays vs_open steal": 0.7,
    "preflop_plays in_bb in_position": 0.9, "preflop_plays vs_open entered": 2.0,
    "preflop_plays vs_open callers": -0.3, "preflop_plays reraised premium": 1.2,
    "preflop_plays reraised steal": 0.3, "preflop_plays reraised in_position": 0.2,
    "preflop_plays reraised callers": -0.2, "preflop_plays reraised cold playable": 0.3,
    "preflop_plays size": -1.4, "preflop_plays overbet": -1.4, "preflop_plays huge": -1.1,
    "preflop_plays committed": 5.7, "preflop_plays stake": -0.2, "preflop_plays stake premium": 0.2,
    "preflop_plays two_handed": 2.5, "preflop_plays bluffed": 0.15, "preflop_plays reraised bluffed": 0.4,
    "preflop_plays stake bluffed": 0.7,
    "preflop_raises unraised playable": 0.5, "preflop_raises unraised callers": -1.2,
    "preflop_raises unraised callers playable": 0.2, "preflop_raises open_sb": -1.5,
    "preflop_raises vs_open premium": 1.2, "preflop_raises vs_open rank": -3.9,
    "preflop_raises vs_open steal": 0.6, "preflop_raises vs_open in_bb": -1.0,
    "preflop_raises vs_open entered": -1.2, "preflop_raises reraised premium": 0.8,
    "preflop_raises reraised steal": 0.3, "preflop_raises reraised cold": 1.2,
    "preflop_raises two_handed": 0.6, "preflop_raises huge": -0.5,
    "continues rank": 6.5, "continues pair": -0.6, "continues top_pair": 0.8, "continues strong": 1.3,
    "continues nuts": 3.3, "continues draw": 2.8, "continues turn draw": -1.4, "continues multiway": -2.4,
    "continues last_to_act": 0.6, "continues size": -1.8, "continues overbet": -1.9, "continues huge": -1.6,
    "continues reraised": -0.5,
    "continues limped_pot": 0.2, "continues bluffed": 0.35, "continues deep_stake bluffed": 1.0,
    "raises pair": -0.7, "raises top_pair": -1.0, "raises strong": 1.2, "raises nuts": 0.5,
    "raises draw": 0.5, "raises river pair": -0.3, "raises river strong": 0.5, "raises low_rank": -1.1,
    "raises middle_rank": -0.1, "raises top_rank": 1.3, "raises river top_rank": 2.6, "raises size": -0.6,
    "raises overbet": -0.7, "raises reraised": -0.1,
    "size top_rank": 0.6, "size over_half_pot flop": -1.7, "size over_half_pot made": -0.6,
    "size over_half_pot strong": 1.5, "size over_pot river": 0.9, "size over_pot made": -0.3,
    "size over_pot strong": 0.8,
    "bets pair": -0.8, "bets top_pair": 0.1, "bets strong": 1.2, "bets nuts": -0.3, "bets draw": 0.8,
    "bets turn made": 0.3, "bets river top_pair": 0.6, "bets river strong": -1.0, "bets high_rank": 0.2,
    "bets river high_rank": 2.4, "bets river low_rank": -2.2, "bets last_to_act high_rank": 0.6,
    "bets multiway made": 0.3, "bets leader": 0.4, "bets leader flop": 0.4, "bets before_leader": -1.8,
    "bets last_to_act": 0.3, "bets multiway": -0.7,
    # Judged, since those hands were played 100 big blinds deep.
    "raises deep_stake beaten": -1.5, "bets deep_stake beaten": -0.5,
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
    "continues flop": 0.58, "continues turn": 0.58, "continues river": 0.61,
    "raises flop": 0.18, "raises turn": 0.15, "raises river": 0.17,
    "size over_half_pot": 0.65, "size over_pot": 0.18, "size over_two_pots": 0.15,
}
# fmt: on
