import gzip

import pytest

from sixmax_actors.support.textfile import read_lines, read_text
from sixmax_schemas.errors import SixmaxError

TEXT = 'name = "Zoé"\n\nprize = "5 €"\n'


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_saved_text_reads_like_clean_text(tmp_path, encoding, line_end):
    path = tmp_path / "file"
    path.write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    assert read_text(path) == TEXT
    assert list(read_lines(path)) == TEXT.splitlines()


def test_a_windows_accent_may_come_late_in_a_stream(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"plain\n" * 50_000 + "café\r\n".encode("cp1252"))
    assert list(read_lines(path))[-1] == "café"


def test_only_real_line_ends_split_lines(tmp_path):
    path = tmp_path / "file"
    path.write_text("a\u2028b\x0cc\n\ufeffjoined")
    assert list(read_lines(path)) == ["a\u2028b\x0cc", "joined"]


def test_a_long_file_with_a_late_accent_is_utf8_and_a_stray_byte_spoils_only_its_line(tmp_path):
    path = tmp_path / "file"
    path.write_bytes((b"plain" * 200 + b"\n") * 5000 + b"\xe9\n" + "café".encode())
    assert list(read_lines(path))[-2:] == ["\udce9", "café"]


@pytest.mark.parametrize("name", ["Zoé", "Дима"])
@pytest.mark.parametrize("lines_between", [0, 5000])
def test_a_damaged_byte_never_garbles_the_accents_of_a_utf8_file(tmp_path, name, lines_between):
    path = tmp_path / "file"
    path.write_bytes(b"good\nb\xe1d\n" + (b"plain" * 200 + b"\n") * lines_between + name.encode() + b"\n")
    for read in (read_text, lambda path: list(read_lines(path))):
        with pytest.raises(SixmaxError, match="file:2: this line is not UTF-8, though others are"):
            read(path)
    assert list(read_lines(path, encoding="utf-8"))[-1] == name


@pytest.mark.parametrize("shift", range(3))
def test_a_character_may_straddle_the_end_of_the_sample(tmp_path, shift):
    path = tmp_path / "file"
    path.write_text("x" * shift + "€" * 1_500_000, "utf-8")
    assert read_text(path).strip("x€") == ""


def test_another_kind_of_file_is_refused(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(gzip.compress(str(list(range(500))).encode(), mtime=0))
    with pytest.raises(SixmaxError, match="not plain text: unpack it"):
        read_text(path)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(SixmaxError, match=r"cannot read .*gone: No such file"):
        read_text(tmp_path / "gone")
    with pytest.raises(SixmaxError, match="Is a directory"):
        list(read_lines(tmp_path))


def test_limits(tmp_path):
    path = tmp_path / "file"
    path.write_text("12345\n123456\n")
    assert read_text(path, max_bytes=13)
    with pytest.raises(SixmaxError, match="larger than the limit"):
        read_text(path, max_bytes=12)
    with pytest.raises(SixmaxError, match="file:2: the line is longer than 5"):
        list(read_lines(path, max_line_chars=5))
