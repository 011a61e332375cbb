import asyncio

from sixmax_actors.support.outbox import Outbox
from sixmax_schemas.events import Batch, FrameSeen, HandFinished, StateChanged
from sixmax_schemas.message import unpack
from tests.actors.fleet.played import played_hands


async def drain(outbox, after, wait_s=0.0):
    return unpack(await outbox.drain(after, wait_s), Batch)


async def test_a_batch_is_repeated_until_it_is_acknowledged():
    outbox = Outbox()
    outbox.put(FrameSeen("a"))
    first = await drain(outbox, 0)
    outbox.put(FrameSeen("b"))
    assert await drain(outbox, 0) == first == Batch(1, (FrameSeen("a"),))
    assert await drain(outbox, 1) == Batch(2, (FrameSeen("b"),))
    assert await drain(outbox, 2) == Batch(3, ())


async def test_an_event_ends_the_wait_and_two_callers_get_the_same_batch():
    outbox = Outbox()
    waiting = asyncio.gather(drain(outbox, 0, 1000), drain(outbox, 0, 1000))
    await asyncio.sleep(0.01)
    outbox.put(StateChanged("playing"))
    assert await waiting == [Batch(1, (StateChanged("playing"),))] * 2


async def test_a_full_outbox_counts_what_it_drops_and_keeps_what_matters():
    outbox = Outbox(limit=2)
    for text in "abcde":
        outbox.put(FrameSeen(text))
    outbox.put(StateChanged("stopped"))
    assert await drain(outbox, 0) == Batch(1, (FrameSeen("a"), FrameSeen("b"), StateChanged("stopped")), 3)


async def test_the_events_of_one_decision_travel_in_one_batch():
    outbox = Outbox()
    waiting = asyncio.ensure_future(drain(outbox, 0, 1000))
    outbox.put(FrameSeen("the prompt"))
    asyncio.get_running_loop().call_later(0.1, outbox.put, FrameSeen("the ack"))
    assert len((await waiting).events) == 2


async def test_a_hand_is_taken_only_once_its_batch_is_acknowledged():
    outbox = Outbox()
    outbox.put(HandFinished(played_hands(1)[0].learned.hand))
    await outbox.until_hands_are_taken(0)
    waiting = asyncio.create_task(outbox.until_hands_are_taken(600))
    await outbox.drain(0, 0)
    await outbox.drain(0, 0)
    assert not (await asyncio.wait([waiting], timeout=0.01))[0]
    await outbox.drain(1, 0)
    await asyncio.wait_for(waiting, 60)
