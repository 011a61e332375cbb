"""The reads as they were some hands ago, for a shadow, which may be asked after a turn's hand has ended."""

from collections import deque

from sixmax_poker.model.opponent_model import PLAYER_KEY
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.reads import ModelRow, ModelState, ModelUpdate

MOST_HANDS_BACK = 500


class PastRows:
    """The model's stored rows, with an undo log."""

    def __init__(self, state: ModelState) -> None:
        self._rows = {row.key: row for row in state.rows}
        self._undo: deque[tuple[int, dict[str, ModelRow | None]]] = deque(maxlen=MOST_HANDS_BACK)

    def apply(self, update: ModelUpdate) -> None:
        changed = (*(row.key for row in update.rows), *update.dropped)
        self._undo.append((update.hands_seen, {key: self._rows.pop(key, None) for key in changed}))
        self._rows.update((row.key, row) for row in update.rows)

    def state_at(self, snapshot: DecisionSnapshot) -> ModelState:
        """Of the turn's players alone. For a turn before the log's start, it is as of that start."""
        rows: dict[str, ModelRow | None] = dict(self._rows)
        for hands_seen, before in reversed(self._undo):
            if hands_seen <= snapshot.hands_seen:
                break
            rows |= before
        seated = {PLAYER_KEY + player.name for player in snapshot.players}
        wanted = (row for key, row in rows.items() if key in seated or not key.startswith(PLAYER_KEY))
        return ModelState(snapshot.hands_seen, tuple(filter(None, wanted)))
