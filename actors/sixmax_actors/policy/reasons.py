"""Puts the default policy's choice into a player's words: the kind of play, its figures, and its evidence."""

import math
from collections.abc import Sequence

from sixmax_actors.policy.stance import Stance
from sixmax_poker.cards.classify import HandClass, classify
from sixmax_schemas.decision import DecisionIntent, DecisionSnapshot, Option
from sixmax_schemas.reads import OpponentRead, Reads

# With fewer hands than this, a read is mostly what other players have shown.
_READ_FROM_HANDS = 30


def explain(
    snapshot: DecisionSnapshot,
    reads: Reads,
    equity: float,
    options: tuple[Option, ...],
    choice: Option,
    solved_share: float | None = None,
) -> DecisionIntent:
    """`equity` is against those in the pot, and `solved_share` how often the solver plays the choice."""
    hand, rivals = classify(snapshot.hole, snapshot.board), _in_the_pot(snapshot, reads)
    stance = Stance.toward(reads.opponents)
    features = {"equity": round(equity, 4), "value_bb": choice.value_bb, "trust": round(stance.trust, 2)}
    facts = [str(hand)] if snapshot.board else []
    if rivals:
        names = [read.range.name for read in rivals]
        against = " and ".join(names) if len(names) < 3 else f"{len(names)} players"
        facts.append(f"{equity:.0%} equity against {against}")
    else:
        facts.append("nobody has raised")
    if snapshot.to_call:
        features["pot_odds"] = round(snapshot.pot_odds, 4)
    if snapshot.to_call and rivals:
        facts.append(
            f"pot odds {snapshot.pot_odds:.0%}{_beyond_the_odds(snapshot, equity, choice, solved_share)}"
        )
    if solved_share is not None:
        features |= {"probability": round(solved_share, 3), "p": round(stance.p, 2)}
        facts.append(f"solved, and played {solved_share:.0%} of the time")
    if choice.fold_chance is not None and _someone_is_all_in(snapshot):
        facts.append(f"{choice.fold_chance:.0%} that those with chips fold")
    elif choice.fold_chance is not None:
        features["fold_chance"] = choice.fold_chance
        facts.append(f"{choice.fold_chance:.0%} to take it now")

    # Another size of the same bet is no alternative worth naming.
    others = [other for other in options if other != choice and not other.action == choice.action == "raise"]
    worth, confidence = f"worth {choice.value_bb:+.1f} bb", 1.0
    if others:
        second = max(others, key=lambda option: option.value_bb)
        worth += f", against {second.value_bb:+.1f} for {_name(snapshot, second)}"
        lead_pots = (choice.value_bb - second.value_bb) * snapshot.big_blind / max(snapshot.pot, 1)
        confidence = round(0.5 + math.tanh(5 * lead_pots) / 2, 2)

    code, evidence = _code(snapshot, hand, choice, equity), _evidence(rivals or reads.opponents)
    reason = f"{code.replace('_', ' ').capitalize()}: {'; '.join([*facts, worth])}. {evidence}."
    return DecisionIntent(choice.action, choice.amount, reason, code, confidence, features, options)


def _in_the_pot(snapshot: DecisionSnapshot, reads: Reads) -> list[OpponentRead]:
    """Before the flop, those who have put in more than the big blind. After it, everyone."""
    least = snapshot.big_blind if snapshot.street == "preflop" else -1
    players = zip(snapshot.live_opponents, reads.opponents, strict=True)
    return [read for player, read in players if player.put_in > least]


def _evidence(reads: Sequence[OpponentRead]) -> str:
    stance = Stance.toward(reads)
    fewest, most = (round(pick(read.hands for read in reads)) for pick in (min, max))
    if most < _READ_FROM_HANDS:
        return (
            "Exploits the usual field, with little or no read"
            if stance.exploits
            else "Sound play, with little or no read"
        )
    read = f"a read of {most:,} hands" if fewest == most else f"reads of {fewest:,} to {most:,} hands"
    if not stance.exploits:
        return f"Sound play: {read} would not justify more here"
    return f"Exploits {read}"


def _raises(snapshot: DecisionSnapshot, choice: Option) -> bool:
    return choice.action == "raise" or (
        choice.action == "all_in" and snapshot.effective_stack > snapshot.to_call
    )


def _beyond_the_odds(
    snapshot: DecisionSnapshot, equity: float, choice: Option, solved_share: float | None
) -> str:
    """Why a call or a fold goes against a plain comparison of equity and pot odds."""
    to_match = snapshot.bet + snapshot.to_call
    bets_to_come = snapshot.street != "river" and snapshot.effective_stack > snapshot.to_call
    others_to_act = any(player.stack and player.bet < to_match for player in snapshot.live_opponents)
    if choice.action == "fold" and equity > snapshot.pot_odds:
        if bets_to_come:
            return ", but later bets would keep it from realising that equity"
        return ", but others are still to act" if others_to_act else ", too thin a call on an unsure range"
    if choice.action != "fold" and not _raises(snapshot, choice) and equity < snapshot.pot_odds:
        if bets_to_come:
            return ", with implied odds"
        if solved_share is not None:
            return ", so as not to be bluffed too easily"
        if others_to_act:
            return ", before others call or fold"
        if len({player.put_in for player in snapshot.live_opponents}) > 1:
            return ", with a side pot against fewer"
    return ""


def _code(snapshot: DecisionSnapshot, hand: HandClass, choice: Option, equity: float) -> str:
    if not _raises(snapshot, choice):
        return "call" if choice.action == "all_in" else choice.action
    if snapshot.street == "preflop":
        return "reraise" if snapshot.bet + snapshot.to_call > snapshot.big_blind else "open"
    if _someone_is_all_in(snapshot):
        return "side_pot_bet"
    paired, fair_share = hand.at_least("underpair"), 1 / (snapshot.opponents + 1)
    if equity >= fair_share and (paired or (snapshot.street == "river" and equity > 0.5)):
        return "value_raise" if snapshot.to_call else "value_bet"
    if hand.outs:
        return "semi_bluff"
    # With no pair and no draw, a hand that is mostly ahead bets to deny free cards.
    return "protection_bet" if equity > 0.5 else "bluff"


def _someone_is_all_in(snapshot: DecisionSnapshot) -> bool:
    return any(player.stack == 0 for player in snapshot.live_opponents)


def _name(snapshot: DecisionSnapshot, option: Option) -> str:
    if option.action == "raise":
        return f"{'raising to' if snapshot.to_call or snapshot.bet else 'betting'} {option.amount}"
    return "going all-in" if option.action == "all_in" else f"{option.action}ing"
