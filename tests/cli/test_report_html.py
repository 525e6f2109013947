"""`pxcmp report --html`, opened from disk in headless Chromium and judged by what it shows."""

import importlib.util
import io
import os
import re
import shutil
import subprocess
import time

import numpy as np
import pytest
from PIL import Image

if not (shutil.which("chromedriver") and importlib.util.find_spec("selenium")):
    assert os.environ.get("CI") != "true", "CI must have chromium-driver and python3-selenium"
    pytest.skip("needs chromium-driver and python3-selenium", allow_module_level=True)

webdriver = importlib.import_module("selenium.webdriver")
Keys, ActionChains = webdriver.Keys, webdriver.ActionChains

RED, BLUE = (200, 30, 30), (30, 30, 200)


@pytest.fixture(scope="module")
def browser():
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    as_root = ["no-sandbox"] if os.geteuid() == 0 else []
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update", *as_root,
                 "host-resolver-rules=MAP * ~NOTFOUND", "window-size=1200,800"]:
        options.add_argument("--" + flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


class Page:
    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)",
            selector)

    def names(self):
        return self.texts(".row .name")

    def press(self, keys):
        ActionChains(self.browser).send_keys(keys).perform()

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline

    def colour(self, across=0.5, down=0.5):
        """On the screen, at these shares of the canvas."""
        self.wait_until(lambda: self.find("#canvas").get_attribute("aria-busy") == "false")
        shot = Image.open(io.BytesIO(self.find("#canvas").screenshot_as_png)).convert("RGB")
        return shot.getpixel((int(shot.width * across), int(shot.height * down)))


@pytest.fixture
def report(pxcmp, browser, tmp_path_factory):
    """Reports on a command, moves the site away, removes the images, and opens it."""

    def open_page(*words, **options):
        (pxcmp.folder / "results").write_text(pxcmp("--json", *words, **options).stdout)
        assert pxcmp("report", "--html", "site", "results").stderr == ""
        moved = (pxcmp.folder / "site").rename(tmp_path_factory.mktemp("moved") / "else where")
        shutil.rmtree(pxcmp.folder)
        browser.get((moved / "index.html").as_uri())
        return Page(browser)

    yield open_page
    assert browser.get_log("browser") == []


@pytest.fixture
def put(tmp_path, save):
    """Saves a red image under old/, and under new/ the same with a blue area."""

    def write(name, area=np.s_[:]):
        pixels = np.full((90, 120, 3), RED, np.uint8)
        for side in ("old", "new"):
            (tmp_path / side / name).parent.mkdir(parents=True, exist_ok=True)
            save(f"{side}/{name}", pixels)
            pixels[area] = BLUE

    return write


def test_the_list_is_worst_first_and_can_be_filtered(report, put, tmp_path):
    changed_rows = {"a few": 1, "cut": 1, "gone": 1, "Most": 80, "same": 0, "some": 9}
    for name, rows in changed_rows.items():
        put(name + ".png", np.s_[:rows])
    (tmp_path / "new/cut.png").write_bytes(b"")
    (tmp_path / "new/gone.png").unlink()
    page = report("old", "new")
    assert page.find("#verdict").text == "5 of 6 failed"
    assert page.names() == ["new/cut.png", "new/Most.png", "new/some.png", "new/a few.png",
                            "old/gone.png"]
    assert page.find("#text").text.endswith("new/cut.png: file is empty")

    page.find('button[data-status="same"]').click()
    page.press("/ME")
    assert page.names() == ["new/some.png", "new/same.png"]
    page.press(Keys.BACKSPACE * 2 + "gone" + Keys.ENTER)
    assert page.colour() == RED
    page.press("/x")
    assert (page.names(), page.find("#name").text) == ([], "Nothing to list")


def test_other_tags_fail_and_skipped_files_are_only_listed(report, save, put, tmp_path):
    put("a.png")
    for side, dpi in ("old", (72, 72)), ("new", (72, 144)):
        save(f"{side}/0.png", np.full((90, 120, 3), RED, np.uint8), dpi=dpi)
        (tmp_path / side / "notes.txt").write_text(side)
    page = report("old", "new")
    assert page.find("#verdict").text == "2 of 2 failed"
    assert page.names() == ["new/a.png", "new/0.png", "new/notes.txt"]
    page.press("j")
    assert "pixel aspect 1:1 vs 2:1" in page.find("#text").text
    assert page.colour(0.4) == RED
    page.press("j")
    assert page.find("#text").text.endswith("its bytes differ")


def test_the_slider_and_the_blink_show_both_images(report, put):
    put("a.png")
    page = report("old", "new")
    assert (page.colour(0.4), page.colour(0.6)) == (RED, BLUE)
    page.press(Keys.LEFT * 3)
    assert page.colour(0.4) == BLUE
    ActionChains(page.browser).move_to_element(page.find("#canvas")).drag_and_drop_by_offset(
        page.find("#canvas"), 200, 0).perform()
    assert page.colour(0.6) == RED

    page.press("2")
    for colour in (BLUE, RED):
        page.wait_until(lambda: page.colour() == colour)
    page.press(" ")
    first = page.colour()
    page.press(" ")
    assert {first, page.colour()} == {RED, BLUE}


def test_zoom_finds_one_changed_pixel_and_keeps_it_sharp(report, put):
    put("a.png", np.s_[70, 11])
    page = report("-o", "pictures", "old", "new")
    assert page.texts("#views button") == ["Slider", "Blink", "Difference", "Picture"]
    assert page.colour() != BLUE
    page.press("n" + "+" * 5 + Keys.LEFT * 5)
    assert page.find("#zoom").text == "12800%"
    assert [page.colour(across) for across in (0.4, 0.45, 0.55, 0.6)] == [RED, BLUE, BLUE, RED]
    ActionChains(page.browser).move_to_element(page.find("#canvas")).perform()
    assert page.find("#place").text == "11,70"
    page.press("3")
    assert page.colour(0.4) == page.colour(0.6) != page.colour(0.5)


def test_names_stay_text(report, put):
    names = ["<img src=x onerror=document.title=1>.png", "a</script><b>'\"&amp;\\\u2028#?%41.png"]
    for name in names:
        put(name)
    page = report("old", "new")
    assert page.names() == ["new/" + name for name in names]
    page.press("j")
    assert page.colour(0.6) == BLUE
    assert (page.texts("img, b"), page.browser.title) == ([], "pxcmp: 2 of 2 failed")


@pytest.mark.parametrize("name, options", [
    ("a.tif", []), ("a.png", ["-pix_fmt", "rgb48be"]), ("a.jpg", ["-q:v", "1"]), ("a.pam", []),
    ("a.exr", ["-pix_fmt", "gbrpf32le"])])
def test_any_format_is_shown(report, put, tmp_path, name, options):
    put("source.png")
    for side in ("old", "new"):
        subprocess.run(["ffmpeg", "-v", "error", "-i", "source.png", *options, name],
                       cwd=tmp_path / side, check=True)
    page = report("old/" + name, "new/" + name)
    assert (np.argmax(page.colour(0.4)), np.argmax(page.colour(0.6))) == (0, 2)


def test_an_animation_shows_its_first_differing_frame(report, tmp_path):
    for name, third in (("a.png", RED), ("b.png", BLUE)):
        first, *rest = (Image.new("RGB", (120, 90), colour) for colour in ("white", "black", third))
        first.save(tmp_path / name, save_all=True, append_images=rest)
    page = report("a.png", "b.png")
    assert (page.colour(0.4), page.colour(0.6)) == (RED, BLUE)


@pytest.mark.parametrize("option", ["--plot=plot.png", "--trace=trace.csv"])
def test_a_loop_shows_its_plot_and_its_last_state(report, put, option):
    put("a.png")
    page = report("converge", "old/a.png", option, "-o", "last.png", "--",
                  "cp", "new/a.png", "{out}")
    assert "converged at step 1" in page.find("#text").text
    assert page.texts("#views button") == ["Plot", "Last state"]
    page.press("2")
    assert page.colour() == BLUE


def test_keys_reach_any_of_a_thousand_results_while_few_rows_exist(report, put, tmp_path):
    put("a.png")
    for number in range(1000):
        os.link(tmp_path / "new/a.png", tmp_path / f"{number}.png")
    page = report("batch", input="".join(f"old/a.png\t{n}.png\n" for n in range(1000)).encode())
    for keys, name in [("jj" + Keys.DOWN + "k", "2.png"), (Keys.END + Keys.UP, "998.png")]:
        page.press(keys)
        assert page.find("#name").text == page.find('[aria-selected="true"] .name').text == name
    assert len(page.names()) < 50
    page.browser.refresh()
    assert (page.find("#name").text, page.colour(0.6)) == ("998.png", BLUE)


def test_missing_shards_and_images_are_named_on_the_page(pxcmp, put, browser):
    put("a.png")
    (pxcmp.folder / "results").write_text(pxcmp("--json", "old", "new", "--shard=1/2").stdout)
    (pxcmp.folder / "old/a.png").unlink()
    # The names are found from the folder in which the batch ran.
    assert pxcmp("report", "--html", "site", "../results", cwd=pxcmp.folder / "new").returncode == 2
    browser.get((pxcmp.folder / "new/site/index.html").as_uri())
    page = Page(browser)
    assert page.find("#verdict").text == "incomplete"
    assert page.texts("li") == ["../results: shard 2 of 2 is missing",
                                "old/a.png: no such file any more"]
    assert page.colour() == BLUE


def test_a_site_names_no_other_and_replaces_only_an_earlier_report(pxcmp, put):
    def report_on(*words):
        return pxcmp("report", "--html", ".", "-", input=pxcmp("--json", *words).stdout.encode())

    put("a.png")
    report_on("old", "new")
    assert list(pxcmp.folder.glob("pxcmp-files/*.png"))
    assert report_on("old", "old").returncode == 0
    assert sorted(os.listdir(pxcmp.folder)) == ["index.html", "new", "old", "pxcmp-files"]
    for path in (pxcmp.folder / "index.html", *pxcmp.folder.glob("pxcmp-files/*")):
        assert not re.search(r"://|[\"'(]//", path.read_text())

    (pxcmp.folder / "index.html").write_text("mine")
    assert "is not a report" in report_on("old", "old").stderr
    assert (pxcmp.folder / "index.html").read_text() == "mine"
