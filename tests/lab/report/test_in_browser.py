import pytest
from msgspec.structs import replace

from sixmax_actors.storage.store import Entry
from sixmax_schemas.events import ShadowDecided, Standing
from tests.browser import find_chromium, open_chromium
from tests.lab.played import START, entries, hand_entries, renamed, run, simulate, write_store

pytestmark = pytest.mark.skipif(not find_chromium(), reason="there is no chromium on PATH")

SCRIPT = "<script>document.title='taken'</script>"
NAMES = [SCRIPT, "[red]", '"><img src=x onerror=alert(1)>', "{{ 7 * 7 }}\u202e", "W" * 120]
SECTIONS = (
    "race",
    "profit",
    "rolling",
    "splits",
    "preflop",
    "opponents",
    "model",
    "pots",
    "conduct",
    "shadow",
)


def hostile_entries(played):
    for index, each in enumerate(played):
        records = [
            replace(r, intent=replace(r.intent, reason=SCRIPT), rung="rule", error=SCRIPT)
            for r in each.records
        ]
        hand = replace(renamed(each.seen, NAMES), policy_version=SCRIPT, season=4)
        yield from hand_entries(
            replace(hand, profit=None) if index == 0 else hand, records, "<b>", START + index
        )
        for record in records:
            yield Entry(
                "<b>", START, ShadowDecided(hand.hand_id, record.snapshot.turn_token, SCRIPT, record.intent)
            )
    yield Entry("<b>", START, Standing(balance=12_345, table_chips=2_000, rank=17))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder, played = tmp_path_factory.mktemp("report"), simulate(400)
    write_store(folder, hostile_entries(played[:390]), entries(played[390:]))
    run("report", "--data-dir", folder, "--out", folder / "report.html")
    return (folder / "report.html").as_uri()


@pytest.fixture(scope="module")
def tab():
    with open_chromium() as browser:
        tab, trouble = browser.new_page(offline=True), []
        tab.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            tab.on(event, lambda happened: trouble.append(happened))
        yield tab, trouble


@pytest.fixture
def page(tab, report):
    """Fails the test if the page asks for anything else, logs an error or opens a dialog."""
    page, trouble = tab
    trouble.clear()
    page.set_viewport_size({"width": 1200, "height": 800})
    page.goto(report)
    yield page
    assert trouble == []


def test_the_verdict_comes_first_and_every_section_shows(page):
    shown = page.locator("article:visible")
    first_lines = shown.inner_text().split("\n\n")[:3]
    assert first_lines[0] == "Too few hands to tell"
    assert "after 399 hands" in first_lines[1]
    assert "All-in luck" in first_lines[2]
    assert "1 unpriced hand" in shown.locator(".checks").inner_text()
    for section in (*SECTIONS, "bots"):
        assert shown.locator(f"section.{section}").is_visible(), section


def test_trouble_is_on_the_first_screen_and_links_to_its_details(page):
    fallbacks = page.locator("article:visible .checks .trouble", has_text="fallbacks")
    assert fallbacks.bounding_box()["y"] < 800
    fallbacks.locator("a").click()
    assert page.locator("section.conduct:target").is_visible()
    links = page.locator("article:visible .contents a").evaluate_all("all => all.map(a => a.hash)")
    assert [page.locator(link).is_visible() for link in links] == [True] * 6


def test_charts_are_drawn_in_the_pages_colours(page):
    charts = page.locator("article:visible svg:visible")
    assert charts.count() == 4
    band = page.locator("article:visible .rolling svg:visible path[style*=opacity]")
    assert band.bounding_box()["width"] > 500
    assert band.evaluate("band => getComputedStyle(band).fill") == "rgb(37, 99, 201)"
    assert page.locator("use").count() == 0


def test_each_bot_has_its_own_tab(page):
    page.locator("main > label", has_text="<b>").click()
    figures = page.locator("article:visible .figures").all_inner_texts()
    assert all(figure in "".join(figures) for figure in ("389", "14,345", "read ", "#17"))
    page.locator("main > label", has_text="ace").click()
    assert "after 10 hands" in page.locator("article:visible header").inner_text()


@pytest.mark.parametrize("width", [360, 1200])
def test_a_pot_replays_by_its_buttons_its_steps_and_the_arrow_keys(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    pot = page.locator("article:visible .replayer").first
    table, steps = pot.locator(".table:visible"), pot.locator("li").count()
    assert table.locator(".felt").inner_text().split() == ["pot", "30"]
    table.get_by_text("Next").click()
    page.keyboard.press("ArrowRight")
    assert table.locator("nav small").inner_text() == f"3 of {steps}"
    assert table.locator(".acts").count() == 1
    pot.locator("li > label").last.click()
    table.get_by_text("Back").click()
    assert table.locator("nav small").inner_text() == f"{steps - 1} of {steps}"
    frame = table.bounding_box()
    for seat in (seat.bounding_box() for seat in table.locator(".seat").all()):
        assert frame["x"] - 1 <= seat["x"] <= frame["x"] + frame["width"] - seat["width"] + 1


def test_hostile_names_stay_text(page):
    names = page.locator("article:visible .opponents bdi").all_inner_texts()
    assert {name.replace("\u202e", "\\u202e") for name in NAMES} <= set(names)
    second_pot = page.locator("article:visible .pots details").nth(1)
    assert SCRIPT not in second_pot.inner_text()
    second_pot.locator("summary").click()
    assert SCRIPT in second_pot.inner_text()
    assert page.locator("script, img").count() == 0
    assert page.title().endswith("sixmax report")


@pytest.mark.parametrize("width", [360, 700, 900])
def test_nothing_spills_over_a_small_screen_and_chart_labels_stay_readable(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for table in page.locator("article:visible :is(.bots, .opponents) .scroll:visible").all():
        assert table.evaluate("table => table.scrollWidth <= table.clientWidth")
    labels = page.locator("article:visible svg:visible text:not([transform*='-90'])")
    heights_px = labels.evaluate_all("all => all.map(text => text.getBoundingClientRect().height)")
    assert round(min(heights_px), 2) >= 9
