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
    path.write_bytes(b"plain\n" * 50_000 + "café".encode("cp1252"))
    assert list(read_lines(path))[-1] == "café"


def test_only_real_line_ends_split_lines(tmp_path):
    path = tmp_path / "file"
    path.write_text("a\u2028b\x0cc\n\ufeffjoined")
    assert list(read_lines(path)) == ["a\u2028b\x0cc", "joined"]


@pytest.mark.parametrize(
    ("data", "message"),
    [(gzip.compress(b"text"), "is compressed"), (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1", "not a text file")],
    # gzip stamps the time, and parallel workers must agree on the tests' names.
    ids=["gzip", "png"],
)
def test_other_kinds_of_file_are_named(tmp_path, data, message):
    path = tmp_path / "file"
    path.write_bytes(data)
    with pytest.raises(SixmaxError, match=message):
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
