from sixmax_actors.policy.output import MOST_LINES, PolicyOutput


def test_lines_are_whole_and_a_flood_is_counted():
    output = PolicyOutput()
    for piece in (b"one", b" line\ntwo", b"\xff"):
        output.write(piece)
    assert output.collect() == ("one line",)
    output.end_line()
    output.write((b"x" * 50_000 + b"\n") * 1000)
    first, *flood, last = output.collect()
    assert (first, len(flood), last) == ("two\ufffd", MOST_LINES - 1, "[801 more lines were dropped]")
    assert {len(line) for line in flood} == {10_000}
    assert output.collect() == ()
