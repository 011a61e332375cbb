import gzip
import json
import logging

import jsonschema
import pytest
from msgspec.structs import replace

from sixmax import Engine, SixmaxError
from sixmax_actors.connection.ladder import settle
from sixmax_actors.policy.adviser import ledger
from sixmax_actors.policy.adviser.client import AdviceClient
from sixmax_actors.policy.adviser.ledger import FileLedger, ReportingLedger
from sixmax_actors.policy.adviser.settings import adviser_key, adviser_settings
from sixmax_actors.policy.driver import decide
from sixmax_actors.policy.loader import build_policy, resolve_policy
from sixmax_actors.policy.local import LocalAnswers
from sixmax_poker.cards.range_ops import describe_range
from sixmax_schemas.advice import OUTCOMES, AdviceRequest
from sixmax_schemas.config import AdviserConfig
from sixmax_schemas.equity import RangeSpec
from tests.actors.policy.spots import random_frames, spot
from tests.actors.policy.stand_in import completion, responds, says, stalls, streams

KEY = "sk-made-up-0123456789"
CLOSE_CALL = spot("Ah7d", "Kc7c2h", pot=150, to_call=50)
QUESTION = AdviceRequest(prompt_version="1", system="s", prompt="p", reply_schema="{}")
CALL = '{"action": "call", "amount": null}'


def client_of(server, book=None, **settings):
    config = AdviserConfig(base_url=server.url, model="stand-in", **settings)
    return AdviceClient(config, KEY, book or ReportingLedger(0, lambda event: None))


def play(client, snapshot=CLOSE_CALL, name="adviser"):
    answers = LocalAnswers(None, client.ask_blocking)
    record = settle(snapshot, decide(build_policy(resolve_policy(name)), name, snapshot, answers.answer))
    unanswered = record.intent.reason_code in ("advice_missing", "advice_rejected")
    assert (record.rung, bool(record.error)) == ("default" if unanswered else "policy", unanswered)
    assert record.violations == ()
    return record


def assert_default_played(record, client):
    default = play(client, record.snapshot, "default")
    assert (record.action, record.amount) == (default.action, default.amount)


@pytest.mark.parametrize(
    ("reply", "action", "amount"),
    [
        ('{"action": "raise", "amount": 333}', "raise", 333),
        ('{"action": "fold", "amount": 100}', "fold", None),
        ('```json\n{"action": "raise", "amount": 333}\n```\n', "raise", 333),
        ('{"action": "raise", "amount": 333.0}', "raise", 333),
        ('{"action": "raise", "amount": 3e2}', "raise", 300),
        ('{"action": "call", "amount": 50.5}', "call", None),
    ],
    ids=["plain", "needless amount", "fenced", "whole float", "exponent", "needless fraction"],
)
def test_legal_advice_is_played(server, reply, action, amount):
    server.respond = says(reply)
    record = play(client_of(server))
    assert (record.action, record.amount, record.intent.reason_code) == (action, amount, "advice_used")
    assert type(record.intent.amount) is type(amount)
    [advice] = record.advice
    assert (advice.text, advice.prompt_tokens, advice.reply_tokens, advice.prompt_version) == (
        reply,
        300,
        12,
        "1",
    )


@pytest.mark.parametrize(
    "reply",
    [
        '{"action": "check", "amount": null}',
        '{"action": "bet", "amount": 200}',
        '{"action": "raise", "amount": 99}',
        '{"action": "raise", "amount": 2001}',
        '{"action": "raise", "amount": null}',
        '{"action": "raise", "amount": 200.5}',
        '{"action": "raise", "amount": 1e999}',
        '{"action": "ca',
        "I cannot help with gambling.",
        '{"a":' * 700,
        None,
    ],
    ids=lambda reply: str(reply)[:36],
)
def test_illegal_advice_leaves_the_turn_to_default(server, reply):
    server.respond = says(reply)
    record = play(client := client_of(server))
    assert record.intent.reason_code == "advice_rejected"
    assert_default_played(record, client)


def test_a_fold_is_not_taken_when_checking_is_free(server):
    server.respond = says('{"action": "fold", "amount": null}')
    assert play(client_of(server), spot("Ah7d", "Kc7c2h")).intent.reason_code == "advice_rejected"


FAILURES = {
    "cut off by the token limit": (says('{"action": "ca', "length"), "cut_off"),
    "cut off on the wire": (responds(completion(CALL)[:40], Content_Length=500), "cut_off"),
    "hangs up": (lambda handler: None, "cut_off"),
    "long text": (says(CALL + " " * 5000), "oversized"),
    "endless body": (streams(b" " * 65536, 0), "oversized"),
    "compressed": (responds(gzip.compress(b" " * 10**7), Content_Encoding="gzip"), "malformed"),
    "refusal": (says(None, refusal="No."), "refused"),
    "filtered": (says(CALL, "content_filter"), "refused"),
    "a web page": (responds(b"<html>"), "malformed"),
    "no choices": (responds(b'{"choices": []}'), "malformed"),
    "429": (responds(b"", 429), "rate_limited"),
    "500": (responds(b"", 500), "http_error"),
    "redirect": (responds(b"", 307, Location="/elsewhere"), "http_error"),
}


@pytest.mark.parametrize(("respond", "outcome"), FAILURES.values(), ids=FAILURES)
def test_a_failed_call_leaves_the_turn_to_default(server, respond, outcome):
    server.respond = respond
    record = play(client := client_of(server))
    assert [advice.outcome for advice in record.advice] == [outcome]
    assert outcome in OUTCOMES
    assert (record.intent.reason_code, len(server.requests)) == ("advice_missing", 1)
    assert_default_played(record, client)


@pytest.mark.parametrize("respond", [stalls, streams(b" ", 0.02)], ids=["silent", "dripping"])
def test_a_slow_call_is_cancelled_at_the_deadline(server, respond):
    server.respond = respond
    record = play(client := client_of(server, timeout_s=0.7))
    assert record.advice[0].outcome == "timeout"
    assert not server.requests or server.hung_up.wait(30)
    assert_default_played(record, client)


async def test_the_turns_budget_ends_a_call_before_its_own_timeout(server):
    server.respond = stalls
    advice = await client_of(server, timeout_s=40).ask(QUESTION, 0.05)
    assert advice.outcome == "timeout" and advice.elapsed_s < 20


def test_a_server_that_is_gone(server):
    server.shutdown()
    server.socket.close()
    assert play(client_of(server)).advice[0].outcome == "unreachable"


def test_after_a_429_it_waits_as_told(server):
    server.respond = responds(b"", 429, Retry_After=600)
    client = client_of(server)
    assert [client.ask_blocking(QUESTION).outcome for _ in range(2)] == ["rate_limited", "paused"]
    assert len(server.requests) == 1


def test_it_takes_the_newer_name_of_the_token_limit_when_told(server):
    server.respond = responds(b'{"error": {"message": "Use max_completion_tokens instead."}}', 400)
    client = client_of(server)
    client.ask_blocking(QUESTION), client.ask_blocking(QUESTION)
    limits = [{name for name in body if name.startswith("max_")} for _, _, body in server.requests]
    assert limits == [{"max_tokens"}, {"max_completion_tokens"}]


def test_the_question_has_the_facts_and_a_strict_schema_but_no_name(server):
    play(client_of(server))
    [(path, headers, body)] = server.requests
    assert (path, headers["Authorization"], body["model"]) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
        "stand-in",
    )
    assert not any(word in json.dumps(body) for word in ("villain", "minimum", "maximum", "reasoning_effort"))
    facts = json.loads(body["messages"][1]["content"])
    assert (facts["legal"], facts["pot_odds"]) == (["fold", "call", "raise", "all_in"], 0.25)
    assert facts["opponents"][0]["range"]
    schema = body["response_format"]["json_schema"]
    validator = jsonschema.Draft202012Validator(schema["schema"])
    assert schema["strict"] and validator.is_valid({"action": "raise", "amount": 100})
    for action, amount in (("check", 100), ("raise", None)):
        assert not validator.is_valid({"action": action, "amount": amount})


def test_a_range_in_words():
    assert describe_range(RangeSpec("random")) == "any two cards"
    assert describe_range(RangeSpec("QQ+, AKs:0.5")) == "2% of hands, likeliest AA KK QQ AKs"


@pytest.mark.parametrize(
    "snapshot",
    [
        spot("7h2d", pot=90, to_call=60),
        spot("JsTs", "AsKsQs2d3d", pot=150, to_call=50),
        spot("3h2d", "AsKsQs9d7c", pot=150, to_call=50),
        replace(CLOSE_CALL, legal=("fold", "check"), to_call=0, min_raise=None, max_raise=None),
    ],
    ids=["junk", "the nuts", "no hope", "no choice"],
)
def test_an_obvious_turn_costs_no_call(server, snapshot):
    assert play(client_of(server), snapshot).intent.reason_code == "advice_not_needed"
    assert server.requests == []


@pytest.mark.parametrize(
    "respond", [says(f"Your key is {KEY}"), responds(KEY.encode(), 401)], ids=["200", "401"]
)
def test_an_echoed_key_reaches_no_record_or_log(server, caplog, respond):
    server.respond = respond
    with caplog.at_level(logging.DEBUG):
        record = play(client := client_of(server))
    assert record.advice and KEY not in repr(record) + caplog.text + repr(client)


def test_the_cap_holds_across_restarts(server, tmp_path):
    def restarted():
        return client_of(server, FileLedger(tmp_path / "spent.json"), max_tokens_per_day=1200)

    outcomes = [restarted().ask_blocking(QUESTION).outcome for _ in range(5)]
    assert outcomes == ["answered"] * 3 + ["over_budget"] * 2
    assert (len(server.requests), FileLedger(tmp_path / "spent.json").spend(0)) == (3, 3 * 312)


def test_a_call_of_unknown_cost_keeps_its_whole_charge_and_a_failed_one_none(server):
    events = []
    client = client_of(server, book := ReportingLedger(1000, events.append))
    server.respond = responds(b"", 500)
    client.ask_blocking(QUESTION)
    assert book.spend(0) == 1000
    server.respond = responds(b"<html>")
    client.ask_blocking(QUESTION)
    assert book.spend(0) == 1000 + sum(event.tokens for event in events) > 1200


def test_only_a_new_day_opens_a_new_allowance(tmp_path, monkeypatch):
    book, totals = FileLedger(tmp_path / "spent.json"), []
    for day in (10, 10, 9, 11):
        monkeypatch.setattr(ledger, "_today", lambda day=day: day)
        totals.append(book.spend(5))
    assert totals == [5, 10, 15, 5]


def test_spending_that_cannot_be_counted_is_not_made(server, tmp_path, caplog):
    (tmp_path / "spent.json").write_text("{")
    assert (
        client_of(server, FileLedger(tmp_path / "spent.json")).ask_blocking(QUESTION).outcome == "over_budget"
    )
    assert server.requests == [] and "spent.json is damaged" in caplog.text


def test_there_is_no_default_host():
    assert adviser_settings(AdviserConfig()) is None
    with pytest.raises(SixmaxError, match="OPENAI_BASE_URL and SIXMAX_ADVISER_MODEL"):
        Engine("adviser")


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("http://models.invalid/v1", "unencrypted"),
        (f"https://me:{KEY}@a.invalid", "no key"),
        ("a.invalid", "https"),
    ],
)
def test_a_bad_address_is_refused_without_repeating_the_key(url, message):
    with pytest.raises(SixmaxError, match=message) as refusal:
        adviser_settings(
            AdviserConfig(base_url=url, key_env="OPENAI_API_KEY", model="m"), environ={"OPENAI_API_KEY": KEY}
        )
    assert KEY not in str(refusal.value)


async def test_engine_asks_the_model_in_the_environment_even_inside_an_event_loop(server):
    engine = Engine("adviser")
    records = [record for frame in random_frames(6) if (record := engine.apply(frame))]
    assert sum(len(record.advice) for record in records) == len(server.requests) > 0
    assert "advice_used" in {record.intent.reason_code for record in records}
    assert not any(record.violations for record in records)
    assert all((r.rung == "policy") == (r.intent.reason_code != "advice_rejected") for r in records)
    assert ledger.user_ledger().spend(0) == 312 * len(server.requests)


def test_a_reasoning_model_is_told_its_effort_and_charged_for_its_thought(server):
    usage = {"prompt_tokens": 300, "completion_tokens": 12, "total_tokens": 1312}
    server.respond = responds(json.dumps(json.loads(completion(CALL)) | {"usage": usage}).encode())
    client = client_of(server, book := ReportingLedger(0, lambda event: None), reasoning_effort="low")
    assert (client.ask_blocking(QUESTION).reply_tokens, book.spend(0)) == (1012, 1312)
    assert server.requests[0][2]["reasoning_effort"] == "low"


def test_one_run_with_the_clock_a_year_ahead_does_not_stop_the_cap_from_resetting(tmp_path, monkeypatch):
    book, totals = FileLedger(tmp_path / "spent.json"), []
    for day in (375, 10, 11, 12):
        monkeypatch.setattr(ledger, "_today", lambda day=day: day)
        totals.append(book.spend(5))
    assert totals == [5, 10, 5, 5]


@pytest.mark.parametrize(
    ("base_url", "key_env", "sent"),
    [
        (None, None, True),
        ("https://shell.invalid/v1", None, True),
        ("https://api.openai.com/v1", None, True),
        ("https://other.invalid/v1", "OPENAI_API_KEY", True),
        ("https://other.invalid/v1", None, False),
        ("https://shell.invalid/another-tenant", None, False),
        ("https://api.openai.com.other.invalid/v1", None, False),
        ("http://127.0.0.1:8080/v1", None, False),
    ],
)
def test_the_shells_key_goes_only_where_it_was_meant_to(base_url, key_env, sent):
    shell = {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": "https://shell.invalid/v1/"}
    settings = adviser_settings(AdviserConfig(base_url=base_url, model="m", key_env=key_env), environ=shell)
    assert adviser_key(settings, shell) == (KEY if sent else None)
