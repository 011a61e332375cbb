import pytest

from sixmax_actors.support.atomic_write import saving
from sixmax_schemas.errors import SixmaxError


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "served" / "index.html"
    path.parent.mkdir()
    path.write_text("old")
    return path


def test_a_link_is_written_through_and_a_private_file_stays_private(tmp_path, page):
    page.chmod(0o600)
    link = tmp_path / "report.html"
    link.symlink_to(page)
    with saving(link, ".html") as file:
        file.write("new")
    assert link.is_symlink() and page.read_text() == "new" and page.stat().st_mode & 0o777 == 0o600


def test_a_link_does_not_disguise_another_kind_of_file(tmp_path, page):
    link = tmp_path / "hands.phhs"
    link.symlink_to(page)
    with pytest.raises(SixmaxError, match="left alone"), saving(link, ".phhs"):
        pass
    assert page.read_text() == "old"


def test_an_interrupted_write_keeps_the_old_file_and_leaves_no_draft(page):
    with pytest.raises(KeyboardInterrupt), saving(page, ".html") as file:
        file.write("half")
        raise KeyboardInterrupt
    assert list(page.parent.iterdir()) == [page] and page.read_text() == "old"
