"""pxcmp converge START -- CMD {in} {out}"""

import csv
import io
import json
import os
import pty
import signal
import subprocess
import time

import numpy as np
import pytest
from PIL import Image


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """Every test also checks that nothing temporary is left."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert list(folder.iterdir()) == []
    assert list(tmp_path.glob(".pxcmp*")) == []


@pytest.fixture
def playing(save):
    """The words for a loop whose states are flat images of these values, the last for ever."""

    def words(values, extension="png", dtype=np.uint8):
        for step, value in enumerate(values):
            save(f"state{step}.{extension}", np.full((6, 8), value, dtype))
        script = (f'n=${{1##*/}}; n=${{n%.*}}; [ $n -lt {len(values)} ] || n={len(values) - 1}; '
                  f'cp state$n.{extension} "$1"')
        return [f"state0.{extension}", "--", "sh", "-c", script, "sh", "{out}"]

    return words


def shell(script):
    return ["--", "sh", "-c", script, "sh", "{in}", "{out}"]


def value_in(path):
    return np.asarray(Image.open(path))[0, 0]


def state_of(pid):
    try:
        with open(f"/proc/{pid}/stat") as status:
            return status.read().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def is_running(pid):
    return state_of(pid) != "Z"


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.any_device
def test_a_step_that_changes_nothing_converges_at_once(pxcmp, playing, tmp_path):
    result = pxcmp.json("converge", "-o", "last.png", *playing([0, 5, 9]))
    assert result == {
        "status": "converged", "converged_at": 2, "steps": 3, "time": None, "period": None,
        "changed": 0, "max_delta": 0, "output": "last.png", "device": result["device"],
        "error": None, "source": "state0.png", "trace": None, "plot": None,
        "passed_over": None, "tolerance": 0, "perceptual": None, "still_moving": False,
    }
    assert value_in(tmp_path / "last.png") == 9


@pytest.mark.parametrize("options, values, line", [
    ([], [0, 5], "converged at step 1, quiet up to step 2"),
    (["--stable", "4"], [0, 5], "converged at step 1, quiet up to step 5"),
    ([], [9, 1, 2, 3] + [1, 2, 3] * 3, "cycle of period 3, found at step 7"),
    (["-t", "1"], [0, 1] * 9, "converged at step 0, quiet up to step 8"),
    (["--max-steps", "2"], [0, 3, 6, 9],
     "not converged: limit reached at step 2 (48 pixels changed, max 3)"),
])
def test_each_outcome_has_its_line_and_status(pxcmp, playing, options, values, line):
    run = pxcmp("converge", *options, *playing(values))
    tolerance = options[1] if "-t" in options else 0
    assert (run.stdout, run.stderr) == (f"state0.png: {line}; tolerance {tolerance}\n", "")
    assert run.returncode == (0 if line.startswith("converged") else 1)


def test_divergence_saves_the_state_before_it(pxcmp, playing, tmp_path):
    words = playing([1, 2, np.nan], "tif", np.float32)
    result = pxcmp.json("converge", "-o", "last.tif", *words)
    assert (result["status"], result["steps"]) == ("diverged", 2)
    assert value_in(tmp_path / "last.tif") == 2


def test_nan_that_start_had_is_not_divergence(pxcmp, playing):
    assert pxcmp.json("converge", *playing([np.nan], "tif", np.float32))["status"] == "converged"


@pytest.mark.parametrize("second_step, cause", [
    ('echo spoilt > "$1"; exit 3', "exited with status 3"),
    ("kill -9 $$", "was killed by signal 9 (Killed)"),
    ("true", "wrote no {out}"),
    ('head -c 50 "$1" > "$2"', "left an unreadable {out}: file is cut short"),
])
def test_a_bad_step_is_trouble_and_the_state_before_is_saved(pxcmp, playing, tmp_path, second_step,
                                                             cause):
    start = playing([0, 7])[0]
    script = f'case $2 in */1.png) cp state1.png "$2";; *) {second_step};; esac'
    result = pxcmp.json("converge", start, "-o", "last.png", *shell(script))
    assert (result["status"], result["error"]) == ("error", f"sh: step 2 {cause}")
    assert value_in(tmp_path / "last.png") == 7


def test_start_survives_a_command_that_moves_its_input(pxcmp, playing, tmp_path):
    start = playing([4])[0]
    assert pxcmp.json("converge", start, "--", "mv", "{in}", "{out}")["status"] == "converged"
    assert value_in(tmp_path / start) == 4


@pytest.mark.parametrize("link", ["-s", "-sr", "-P"])
def test_a_step_may_link_its_output_to_its_input(pxcmp, playing, link):
    result = pxcmp.json("converge", playing([4])[0], "--stable", 50, "--", "ln", link, "{in}",
                        "{out}")
    assert (result["status"], result["steps"]) == ("converged", 50)


def test_a_new_size_changes_every_pixel(pxcmp, playing, save):
    larger = save("larger.png", np.zeros((7, 10), np.uint8))
    run = pxcmp("converge", playing([0])[0], "--max-steps", 1, "--", "cp", larger, "{out}")
    assert run.stdout == (
        "state0.png: not converged: limit reached at step 1 (70 pixels changed); tolerance 0\n")


def test_no_shell_reads_the_words_and_output_goes_to_standard_error(pxcmp, playing):
    script = 'printf "%s\\n" "$3"; cp "${1#in=}" "${2#out=}"'
    run = pxcmp("converge", playing([4])[0], "--json", "--", "sh", "-c", script, "sh", "in={in}",
                "out={out}", "$HOME; *")
    assert (json.loads(run.stdout)["status"], run.stderr) == ("converged", "$HOME; *\n")


def encoded(form):
    content = io.BytesIO()
    Image.new("RGB", (8, 6)).save(content, form)
    return content.getvalue()


STARTS = {
    "png": encoded("png"), "jpg": encoded("jpeg"), "tif": encoded("tiff"), "bmp": encoded("bmp"),
    "jp2": encoded("jpeg2000"), "webp": encoded("webp"), "gif": encoded("gif"),
    "pnm": encoded("ppm"), "pfm": b"Pf\n1 1\n-1\n\0\0\0\0",
    "pam": b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\nab",
    "y4m": b"YUV4MPEG2 W2 H2 F1:1 Cmono\nFRAME\nabcd"}


@pytest.mark.parametrize("own", STARTS)
def test_states_take_the_format_of_the_content(pxcmp, tmp_path, own):
    for name in "-", "x", "x.jpg", "x.pgm", "X." + own.upper():
        (tmp_path / name).write_bytes(STARTS[own])
        run = pxcmp("converge", name, *shell('echo "${2##*.}"; cp "$1" "$2"'), input=STARTS[own])
        assert (run.returncode, run.stderr) == (0, own + "\n"), name


def test_a_lossy_state_is_saved_as_the_command_wrote_it(pxcmp, playing, tmp_path):
    pxcmp.json("converge", "-o", "last.jpeg", *playing([0, 90], "jpg"))
    assert (tmp_path / "last.jpeg").read_bytes() == (tmp_path / "state1.jpg").read_bytes()


@pytest.mark.parametrize("options, message", [
    (["-o", "last.jpg"], "last.jpg: cannot hold 8-bit grey exactly; use .png"),
    (["-o", "./state0.png"], "./state0.png: would replace an input"),
    (["-o", "x.png", "--plot", "x.png"], "x.png: is named for two outputs"),
    (["--trace", "no/t.csv"], "no/t.csv: No such file or directory"),
    (["--ignore", "1x1+50+50"], "outside"),
    (["--ignore", "8x6+0+0"], "state0.png: every pixel of the 8x6 image is ignored"),
    (["--stable", "0"], "--stable: '0' is not"),
    (["--timeout", "soon"], "--timeout: 'soon' is not"),
    (["--step", "life"], "give only one of"),
])
def test_what_cannot_work_is_refused_before_step_1(pxcmp, playing, tmp_path, options, message):
    assert message in pxcmp.error("converge", playing([0])[0], *options, *shell("touch ran"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
@pytest.mark.parametrize("words", [
    "{} --step thin -o", "{} --step thin --trace", "{} --plot", "state1.png --mask {} -o",
    "state1.png --step reconstruct --under {} -o"])
def test_no_output_replaces_standard_input(pxcmp, playing, tmp_path, name, words):
    start = playing([0, 0])[0]
    with open(tmp_path / start, "rb") as given:
        message = pxcmp.error("converge", *words.format(name).split(), start, stdin=given)
    assert message == "state0.png: would replace an input"


def test_a_command_that_cannot_make_a_state_is_named(pxcmp, playing):
    start = playing([0])[0]
    assert "must name {out}" in pxcmp.error("converge", start, "--", "true")
    assert pxcmp.error("converge", start, "--", "./absent", "{out}") == (
        "./absent: cannot be run: No such file or directory")


def test_the_trace_has_a_row_for_each_state_and_the_plot_is_drawn(pxcmp, playing, tmp_path):
    pxcmp.json("converge", "--trace", "t.csv", "--plot", "p.png", *playing([0, 5, 7]))
    rows = list(csv.reader((tmp_path / "t.csv").open()))
    assert rows[0] == ["step", "time", "changed", "max_delta", "rmse"]
    assert [row[:1] + row[2:] for row in rows[1:]] == [
        ["0", "", "", ""], ["1", "48", "5", "5"], ["2", "48", "2", "2"], ["3", "0", "0", "0"]]
    plot = np.asarray(Image.open(tmp_path / "p.png")).astype(int)
    assert (np.ptp(plot, axis=2) > 100).sum() > 1000


def test_a_full_disk_is_trouble(pxcmp, playing):
    error = pxcmp.error("converge", "--trace", "/dev/full", *playing([0]))
    assert error == "/dev/full: No space left on device"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, None])
def test_every_ending_stops_the_children_and_saves_the_state(pxcmp, playing, tmp_path, ending):
    script = ('case $2 in */1.png) cp state1.png "$2";; '
              '*) trap "" TERM; sleep 600 & echo $$ $! > p; mv p pids; wait;; esac')
    options = ["-o", "last.png", "--json"] + ([] if ending else ["--timeout", "1s"])
    words = [pxcmp.path, "converge", playing([0, 7])[0], *options, *shell(script)]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE) as loop:
        wait_until((tmp_path / "pids").exists)
        if ending:
            loop.send_signal(ending)
        result = json.loads(loop.communicate(timeout=30)[0])
    assert loop.returncode == (-ending if ending else 1)
    assert (result["status"], result["steps"]) == ("limit", 1)
    assert value_in(tmp_path / "last.png") == 7
    wait_until(lambda: not any(map(is_running, (tmp_path / "pids").read_text().split())))


@pytest.mark.parametrize("leader", ["timeout 600", "setsid"])
def test_an_ending_stops_children_in_groups_of_their_own(pxcmp, playing, tmp_path, leader):
    script = f"{leader} sh -c 'echo $$ > p; mv p pid; exec sleep 600' & wait"
    words = [pxcmp.path, "converge", playing([0])[0], *shell(script)]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.DEVNULL) as loop:
        wait_until((tmp_path / "pid").exists)
        loop.terminate()
    wait_until(lambda: not is_running((tmp_path / "pid").read_text().strip()))


@pytest.mark.parametrize("is_followed", [False, True])
@pytest.mark.parametrize("kill", [os.kill, os.killpg])
@pytest.mark.parametrize("leader", ["setsid", 'trap "" TERM; env -i'])
def test_a_killed_loop_leaves_nothing_running(pxcmp, playing, tmp_path, temporary, leader, kill,
                                              is_followed):
    script = f'{leader} sleep 600 & echo $$ $! > p; mv p pids; exec env -i sleep 600'
    source = ["--follow", "out.png"] if is_followed else [playing([0])[0]]
    words = [pxcmp.path, "converge", *source, *shell(script)]
    with subprocess.Popen(words, cwd=tmp_path, start_new_session=True) as loop:
        wait_until((tmp_path / "pids").exists)
        wait_until(lambda: state_of(loop.pid) == "S")  # It has learnt the command's number.
        kill(loop.pid, signal.SIGKILL)
    wait_until(lambda: not any(map(is_running, (tmp_path / "pids").read_text().split())))
    wait_until(lambda: not any(temporary.iterdir()))


@pytest.mark.parametrize("is_followed", [False, True])
@pytest.mark.parametrize("manner", ["", 'trap "" TERM; '])
def test_a_daemon_does_not_outlive_the_loop(pxcmp, playing, tmp_path, manner, is_followed):
    daemon = f"{manner}env -i setsid sleep 600 & echo $$ $! > p; mv p pids; wait"
    script = (f"setsid -f sh -c '{daemon}' 2>/dev/null >&2; "
              'until [ -e pids ]; do sleep 0.01; done; cp state0.png "$2"')
    start = playing([0])[0]
    pxcmp.json("converge", *(["--follow", "."] if is_followed else [start]), *shell(script))
    wait_until(lambda: not any(map(is_running, (tmp_path / "pids").read_text().split())))


@pytest.mark.parametrize("no_color", ["", "1"])
def test_progress_shows_on_a_terminal_and_obeys_no_color(pxcmp, playing, tmp_path, no_color):
    reader, terminal = pty.openpty()
    words = [pxcmp.path, "converge", playing([0])[0], *shell('sleep 0.2; echo hi; cp "$1" "$2"')]
    subprocess.run(words, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=terminal, check=True,
                   env={**os.environ, "TERM": "xterm", "NO_COLOR": no_color})
    os.write(terminal, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(reader, 1000)
    os.close(reader)
    os.close(terminal)
    assert (b"step 1: 0 pixels changed" in shown) == (not no_color)
