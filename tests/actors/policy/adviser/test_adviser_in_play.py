"""The adviser in a real fleet, where the turn's budget ends a call and the supervisor counts the spending."""

import itertools
import json

import pytest

from sixmax_actors.policy.adviser.ledger import FileLedger
from tests.actors.fleet.harness import KEYS, assert_played_cleanly, open_test_arena, play, wait_until
from tests.actors.policy.stand_in import responds, says, stalls, streams

KEY = "sk-made-up-0123456789"
OUTCOMES = ("answered", "cut_off", "oversized", "refused", "http_error", "rate_limited", "timeout")


def fenced_and_legal(handler):
    _, _, body = handler.server.requests[-1]
    cheapest = json.loads(body["messages"][1]["content"])["legal"][0]
    says(f'```json\n{{"action": "{cheapest}", "amount": null}}\n```')(handler)


@pytest.mark.timeout(600)
def test_every_bad_reply_ends_in_a_legal_action_in_time(server, tmp_path, monkeypatch):
    replies = itertools.cycle(
        [
            fenced_and_legal,
            says(f'{{"action": "raise", "amount": 1, "key": "{KEY}"}}'),
            says('{"action": "ca', "length"),
            streams(b" " * 65536, 0),
            says(None, refusal="No."),
            responds(b"", 500),
            responds(b"", 429, Retry_After=0),
            stalls,
        ]
    )
    server.respond = lambda handler: next(replies)(handler)
    monkeypatch.setenv("MODEL_KEY", KEY)
    settings = f'[adviser]\nbase_url = "{server.url}"\nmodel = "m"\nkey_env = "MODEL_KEY"\ntimeout_s = 40'

    with open_test_arena() as arena, play(arena, tmp_path, {"ann": "adviser"}, settings) as fleet:
        for outcome in OUTCOMES:
            wait_until(lambda outcome=outcome: fleet.metric("sixmax_adviser_calls_total", outcome=outcome))
        wait_until(lambda: fleet.metric("sixmax_adviser_rejected_total"))
        tokens = fleet.metric("sixmax_adviser_tokens_total")
        assert fleet.metric("sixmax_policy_violations_total") == 0
        fleet.command("stop")
        assert fleet.wait() == 0
        assert_played_cleanly(arena.ledger(KEYS["ann"]))

    assert server.hung_up.is_set()
    assert {headers["Authorization"] for _, headers, _ in server.requests} == {f"Bearer {KEY}"}
    assert FileLedger(fleet.data / "adviser-ann.json").spend(0) >= tokens > 0
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
