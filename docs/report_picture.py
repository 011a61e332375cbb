"""Make docs/report.png: the top of the report, for the default policy in the simulated league.

    python -m docs.report_picture [--hands 5000] [--keep FOLDER]

It needs the dev group, and Chromium on PATH.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from rich.progress import track

from sixmax import Engine
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.sitting import play_hand
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.store import Entry, Store
from sixmax_schemas.events import ActionSent, HandLearned
from sixmax_schemas.reads import ModelUpdate
from tests.browser import open_chromium

PICTURE = Path(__file__).with_name("report.png")
SEED = "report picture"
WIDTH_PX = 1040


def play(folder: Path, hands: int) -> None:
    engine = Engine()
    with Store(DataDir(folder).store) as store:
        for lineup in track(islice(lineups(get_field("league"), SEED, None), hands), "Hands", hands):
            played = play_hand(engine, lineup)
            events = [*map(ActionSent, played.records), HandLearned(played.seen, ModelUpdate(0, ()))]
            store.write(Entry("simulated", time.time(), event) for event in events)


def photograph(page: Path) -> None:
    with open_chromium() as browser:
        tab = browser.new_page(viewport={"width": WIDTH_PX, "height": 1200}, device_scale_factor=1.5)
        tab.goto(page.absolute().as_uri())
        chart = tab.locator("article:visible .profit").bounding_box()
        top = {"x": 0, "y": 0, "width": WIDTH_PX, "height": chart["y"] + chart["height"] + 24}
        tab.screenshot(path=PICTURE, clip=top)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--hands", type=int, default=5000)
    parser.add_argument("--keep", type=Path, help="a new folder to keep the store and the whole page in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch, "data")
        folder.mkdir()
        play(folder, options.hands)
        page = folder / "report.html"
        subprocess.run(
            [sys.executable, "-m", "sixmax", "report", "--data-dir", folder, "--out", page], check=True
        )
        photograph(page)


if __name__ == "__main__":
    main()
