"""Reads are stored by the names of their terms, so they outlive a change of model."""

import zlib

import msgspec
import numpy as np
import pytest
from msgspec.structs import astuple, replace

from sixmax_actors.storage.recording import read_recording
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_poker.model import counts, profile
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_poker.model.population import shipped_model
from sixmax_poker.model.profile import Profile, Row
from sixmax_schemas.model import Style
from sixmax_schemas.reads import ModelState
from tests.actors.storage.released import copy_of_v1
from tests.poker.model.watching import deals, watch

NEW_TERM = "continues stake strong"


def with_a_new_term():
    """It comes first, and the others change their order too."""
    shipped = shipped_model()
    return replace(shipped, terms={NEW_TERM: 0.5} | dict(reversed(shipped.terms.items())))


def coefficients(model, name):
    return dict(zip(model.prior.names, model.estimate(name).coefficients.tolist(), strict=True))


def players_of(state):
    rows = tuple(row for row in state.rows if row.key != "population")
    return ModelState(state.hands_seen, rows), [row.key.removeprefix("player:") for row in rows]


@pytest.fixture(params=["store", "recording"])
def released(request, tmp_path):
    data = copy_of_v1(tmp_path) / "data"
    if request.param == "recording":
        return next(read_recording(next(data.glob("recordings/ann-*.jsonl")), pytest.fail)).reads
    with StoreReader(data / "sixmax.db") as store:
        return store.model_state("ann")


def test_version_1_rows_keep_every_number(released):
    def numbers(state):
        rows = {row.key: msgspec.msgpack.decode(row.data, type=Row) for row in players_of(state)[0].rows}
        return {
            key: (
                sorted(filter(None, np.frombuffer(zlib.decompress(r.numbers), "<f4"))),
                r.last_seen,
                r.drift,
            )
            for key, r in rows.items()
        }

    assert {Row.unpack(row.data).format for row in released.rows} == {1}
    # The terms that are newer start at zero.
    assert numbers(OpponentModel(released).state()) == numbers(released) != {}


def test_a_population_stored_under_another_prior_is_learned_again_from_the_players(released):
    assert "population" in {row.key for row in released.rows}
    unseen = coefficients(OpponentModel(), "a stranger")
    assert coefficients(OpponentModel(released), "a stranger") != pytest.approx(unseen, abs=0.01)


def test_a_new_term_loses_no_read(released):
    state, names = players_of(released)
    before, after = OpponentModel(state), OpponentModel(state, with_a_new_term())
    back = OpponentModel(after.state())
    assert len(names) > 4
    for name in names:
        expected = coefficients(before, name)
        assert expected != pytest.approx(coefficients(before, "a stranger"), abs=0.01)
        assert coefficients(after, name) == pytest.approx(expected | {NEW_TERM: 0}, abs=1e-5)
        assert astuple(after.estimate(name).sizes) == pytest.approx(astuple(before.estimate(name).sizes))
        assert coefficients(back, name) == expected


def test_a_new_stat_loses_no_count(released, monkeypatch):
    names, row = OpponentModel().prior.names, players_of(released)[0].rows[0]
    before = Profile.unpack(row.data, names).counts.tolist()
    monkeypatch.setattr(counts, "SIZE", counts.SIZE + 6)
    monkeypatch.setattr(profile, "_stored_places", profile._stored_places.__wrapped__)
    migrated = Profile.unpack(row.data, names).pack()
    assert any(before)
    assert Profile.unpack(migrated, names).counts.tolist() == before + [0] * 6


def test_a_new_term_is_learned_and_can_be_dropped_again():
    wider = watch(OpponentModel(model=with_a_new_term()), deals("terms"), 60)
    state, names = players_of(wider.state())
    assert any(abs(coefficients(wider, name)[NEW_TERM]) > 0.001 for name in names)
    # A term whose prior holds it at zero is as good as none.
    pinned = replace(with_a_new_term(), terms=with_a_new_term().terms | {NEW_TERM: 1e-4})
    for name in names:
        dropped = coefficients(OpponentModel(state), name) | {NEW_TERM: 0}
        assert dropped == pytest.approx(coefficients(OpponentModel(state, pinned), name), abs=1e-4)


def test_the_population_is_fitted_again_under_another_prior():
    first = watch(OpponentModel(), deals("terms"), 100)
    second = OpponentModel(first.state(), with_a_new_term())
    learned, kept, unseen = (coefficients(model, "newcomer") for model in (first, second, OpponentModel()))
    shift, kept_shift = (np.array([read[term] - unseen[term] for term in unseen]) for read in (learned, kept))
    assert np.corrcoef(shift, kept_shift)[0, 1] > 0.9
    assert [row.key for row in second.take_update().rows] == ["population"]
    assert coefficients(OpponentModel(second.state(), with_a_new_term()), "newcomer") == kept


def test_a_style_without_the_optional_keys_is_written_as_it_was_read():
    """A policy's version holds a digest of this, and a release is dropped if that changes."""
    written = b'{"share":1.0,"sizes":{"open":1.0,"reraise":1.0,"bet":1.0,"raise":1.0},"coefficients":{}}'
    assert msgspec.json.encode(msgspec.json.decode(written, type=Style)) == written
