"""Puts the default policy's choice into a player's words."""

import math

from sixmax_schemas.decision import DecisionIntent, DecisionSnapshot, Option
from sixmax_schemas.reads import Reads


def explain(
    snapshot: DecisionSnapshot, reads: Reads, equity: float, options: tuple[Option, ...], choice: Option
) -> DecisionIntent:
    features = {"equity": round(equity, 4), "value_bb": choice.value_bb}
    names = [read.range.name for read in reads.opponents]
    against = " and ".join(names) if len(names) < 3 else f"{len(names)} players"
    facts = [f"{equity:.0%} equity against {against}"]
    if snapshot.to_call:
        features["pot_odds"] = round(snapshot.pot_odds, 4)
        drawing = choice.action == "call" and equity < snapshot.pot_odds and snapshot.street != "river"
        facts.append(f"pot odds {snapshot.pot_odds:.0%}{', with implied odds' if drawing else ''}")
    if choice.fold_chance is not None:
        features["fold_chance"] = choice.fold_chance
    if choice.fold_chance:
        facts.append(f"{choice.fold_chance:.0%} to take it now")

    rivals = [option for option in options if (option.action == "raise") != (choice.action == "raise")]
    rivals = rivals if choice.action == "raise" else [option for option in options if option != choice]
    worth, confidence = f"worth {choice.value_bb:+.1f} bb", 1.0
    if rivals:
        second = max(rivals, key=lambda option: option.value_bb)
        worth += f", against {second.value_bb:+.1f} for {_name(snapshot, second)}"
        lead_pots = (choice.value_bb - second.value_bb) * snapshot.big_blind / max(snapshot.pot, 1)
        confidence = round(0.5 + math.tanh(5 * lead_pots) / 2, 2)

    code = _code(snapshot, choice, equity)
    reason = f"{code.replace('_', ' ').capitalize()}: {'; '.join(facts)}; {worth}."
    return DecisionIntent(choice.action, choice.amount, reason, code, confidence, features, options)


def _code(snapshot: DecisionSnapshot, choice: Option, equity: float) -> str:
    if choice.fold_chance is None:
        return "call" if choice.action == "all_in" else choice.action
    if snapshot.street == "preflop":
        return "reraise" if snapshot.bet + snapshot.to_call > snapshot.big_blind else "open"
    if any(player.stack == 0 for player in snapshot.live_opponents):
        return "side_pot_bet"
    fair_share = 1 / (snapshot.opponents + 1)
    if equity >= fair_share:
        return "value_raise" if snapshot.to_call else "value_bet"
    return "semi_bluff" if snapshot.street != "river" and equity > fair_share / 2 else "bluff"


def _name(snapshot: DecisionSnapshot, option: Option) -> str:
    if option.action == "raise":
        return f"{'raising to' if snapshot.to_call or snapshot.bet else 'betting'} {option.amount}"
    return "going all-in" if option.action == "all_in" else f"{option.action}ing"
