import os

import pytest

from sixmax_actors.support.output_file import output_file
from sixmax_schemas.errors import SixmaxError


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "served" / "index.html"
    path.parent.mkdir()
    path.write_text("old")
    return path


def mode(path):
    return path.stat().st_mode & 0o777


def test_a_link_is_written_through_and_the_mode_is_kept(tmp_path, page):
    page.chmod(0o640)
    link = tmp_path / "report.html"
    link.symlink_to(page)
    with output_file(link, force=True) as draft:
        draft.write_text("new")
    assert link.is_symlink() and page.read_text() == "new" and mode(page) == 0o640


def test_a_private_file_is_never_readable_by_others(page):
    page.chmod(0o644)
    with output_file(page, force=True, private=True) as draft:
        assert mode(draft) == 0o600
    assert mode(page) == 0o600


def test_only_a_file_of_the_same_kind_is_replaced(page):
    def is_page(path):
        return path.read_text().startswith("<")

    with pytest.raises(SixmaxError, match=r"not a page.*--force"), output_file(page, "a page", is_page):
        pytest.fail("the refusal comes before the work")
    page.write_text("<old>")
    with output_file(page, "a page", is_page) as draft:
        draft.write_text("<new>")
    assert page.read_text() == "<new>"


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    path = tmp_path / "new"
    with pytest.raises(SixmaxError, match="left alone"), output_file(path):
        path.write_text("theirs")
    assert path.read_text() == "theirs"


def test_force_replaces_no_folder_or_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        with pytest.raises(SixmaxError, match="cannot write"), output_file(path, force=True):
            pass


def test_an_interrupted_write_keeps_the_old_file_and_leaves_no_draft(page):
    with pytest.raises(KeyboardInterrupt), output_file(page, force=True) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert list(page.parent.iterdir()) == [page] and page.read_text() == "old"
