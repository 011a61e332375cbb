import os

from sixmax.cli import spool


def test_unread_output_neither_blocks_nor_grows_and_the_gap_is_named(monkeypatch):
    monkeypatch.setattr(spool, "MOST_WAITING_BYTES", 100_000)
    reading, writing = os.pipe()
    output = spool.Spool(writing)
    for number in range(2000):
        output.write(f"{number:<999}\n".encode())
    assert not output.drain(0.01)
    numbers = []
    with os.fdopen(reading, "rb") as reader:
        while not (line := reader.readline()).startswith(b"["):
            numbers.append(int(line))
        assert numbers == list(range(len(numbers))) and len(numbers) < 200
        assert line.decode() == f"[{2000 - len(numbers):,} lines left out while nobody read]\n"
        output.write(b"on again\n")
        assert reader.readline() == b"on again\n"
    output.write(b"to a reader that has gone\n")
    assert output.drain(60)
    os.close(writing)
