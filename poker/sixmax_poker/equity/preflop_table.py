"""Recomputes `starting_hands.csv`: `python -m sixmax_poker.equity.preflop_table`, about a minute."""

from sixmax_poker.cards.deck import CLASS_NAMES
from sixmax_poker.cards.starting_hands import TABLE_FILE
from sixmax_poker.equity.calculator import run_equity
from sixmax_schemas.equity import EquityJob, RangeSpec

TRIALS = 5_000_000


def table_row(hand: str, trials: int = TRIALS) -> tuple[str, float, float]:
    jobs = (
        EquityJob(hero=RangeSpec(hand), opponents=(RangeSpec("random"),) * n, trials=trials) for n in (1, 3)
    )
    vs_one, vs_three = (run_equity(job).equity for job in jobs)
    return hand, vs_one, vs_three


if __name__ == "__main__":
    rows = sorted(map(table_row, CLASS_NAMES), key=lambda row: -row[2])
    lines = "".join(f"{hand},{vs_one:.4f},{vs_three:.4f}\n" for hand, vs_one, vs_three in rows)
    TABLE_FILE.write_text("hand,equity_vs_one,equity_vs_three\n" + lines, "ascii")
