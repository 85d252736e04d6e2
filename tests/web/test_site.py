"""`tfsh web` with no Node: the site's layout and folder, a teacher's course in it, and the server."""

import base64
import gzip
import hashlib
import http.client
import io
import json
import os
import re
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfsh.cli import main
from tfsh.errors import TfshError
from tfsh.web.site import folder, toolbox
from tfsh.web.site.assembly import lay_out
from tfsh.web.site.folder import LIST, SiteFolder
from tfsh.web.site.packs import digest, pack
from tfsh.web.site.python_files import students_course
from tfsh.web.site.server import SiteServer

BUNDLES = {"page.js": b"p", "page.css": b"c", "worker.js": b"w", "frame.js": b"f()", "sw.js": b"s"}


@pytest.fixture
def tfsh(capsys, tmp_path, monkeypatch):
    """The command line, on a machine that has only the programs in bin/."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return lambda *arguments: (main(arguments), "".join(capsys.readouterr()))


def program(name, script):
    Path("bin").mkdir(exist_ok=True)
    Path("bin", name).write_text(f"#!/bin/sh\n{script}")
    Path("bin", name).chmod(0o755)


def site(**packs):
    return lay_out("<head><!--head--></head>", BUNDLES, b"wasm", b"standard", packs)


def facts(files):
    return json.loads(re.search('id="tfsh-site">(.*?)</script>', files["index.html"].decode())[1])


def contents(at):
    return {name: data for name, data in toolbox.files_under(at).items() if name != LIST}


@given(st.dictionaries(st.text('a/\n"é'), st.binary()))
def test_a_pack_gives_back_its_files_whatever_their_order(files):
    stream = io.BytesIO(gzip.decompress(pack(files)))
    assert {path: stream.read(size) for path, size in json.loads(stream.readline())} == files
    assert pack(files) == pack(dict(reversed(files.items())))


def test_a_page_names_the_files_of_its_own_build_alone():
    old, new = site(libraries=b"1", tfsh=b"2"), site(libraries=b"1", tfsh=b"3")
    assert facts(old)["sizes"] == {name: len(data) for name, data in old.items() if name.startswith("files/")}
    assert facts(old)["build"] != facts(new)["build"]
    assert old.keys() - new.keys() == {facts(old)["packs"][1]}


def test_the_policies_allow_no_host_and_only_the_frames_own_script():
    files = site()
    page, frame = (
        re.search('content="(.*?)"', html)[1] for html in (files["index.html"].decode(), facts(files)["frame"])
    )
    script = f"'sha256-{base64.b64encode(hashlib.sha256(b'f()').digest()).decode()}'"
    allowed = {"'none'", script, "'wasm-unsafe-eval'", "blob:"}
    assert {word for rule in frame.split("; ") for word in rule.split()[1:]} == allowed
    assert f"script-src 'self' {script} 'wasm-unsafe-eval';" in page
    assert page.startswith("default-src 'none';")


def test_building_again_takes_back_only_its_own_unchanged_files(tmp_path):
    (tmp_path / ".git").mkdir()
    old, new = site(tfsh=b"1", course=b"last year's"), site(tfsh=b"2")
    SiteFolder(tmp_path).update(old)
    added = {"CNAME": b"mine", facts(old)["packs"][0]: b"changed"}
    for name, data in added.items():
        (tmp_path / name).write_bytes(data)
    SiteFolder(tmp_path).update(new)
    assert contents(tmp_path) == new | added


def test_a_page_that_a_person_changed_is_not_replaced(tmp_path):
    SiteFolder(tmp_path).update(site(tfsh=b"1"))
    (tmp_path / "index.html").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(TfshError, match="holds work"):
        SiteFolder(tmp_path).update(site(tfsh=b"2"))
    assert contents(tmp_path) == before


@pytest.mark.parametrize("writes", range(4))
def test_a_build_that_is_cut_short_leaves_a_whole_site_and_can_be_done_again(tmp_path, monkeypatch, writes):
    SiteFolder(tmp_path).update(site(tfsh=b"1"))
    left = [folder.replacing] * writes
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(folder, "replacing", lambda *given: left.pop()(*given))
        SiteFolder(tmp_path).update(site(tfsh=b"2"))
    assert facts(contents(tmp_path))["sizes"].keys() < contents(tmp_path).keys()
    SiteFolder(tmp_path).update(site(tfsh=b"3"))
    assert contents(tmp_path) == site(tfsh=b"3")


def test_a_list_of_format_1_is_read_and_reaches_nothing_outside(tmp_path):
    (tmp_path / "site").mkdir()
    for name in ("notes", "site/old"):
        (tmp_path / name).write_bytes(b"x")
    (tmp_path / "site/link").symlink_to(tmp_path / "notes")
    names = ["old", "link", "../notes", str(tmp_path / "notes"), "\0"]
    listed = {"tfsh_site": 1, "version": "0.1", "files": {name: [digest(b"x")] for name in names}}
    (tmp_path / "site" / LIST).write_text(json.dumps(listed))
    SiteFolder(tmp_path / "site").update({})
    assert contents(tmp_path) == {
        "notes": b"x",
        "site/link": b"x",
        f"site/{LIST}": (tmp_path / "site" / LIST).read_bytes(),
    }


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("site/index.html", "mine", "is not a site"),
        ("site/site.json", '{"title": "mine"}', "is not a site"),
        ("site/site.json", '{"tfsh_site": 1, "files": {"a": 1}}', "is not a site"),
        ("site/site.json", '{"tfsh_site": 2}', "a newer tfsh"),
        ("site", "a file", "not a directory"),
    ],
)
def test_what_is_not_an_earlier_site_is_left_alone(tfsh, name, text, said):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    status, shown = tfsh("web", "build", "site")
    assert status == 1 and said in shown
    assert contents(Path()) == {name: text.encode()}


@pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")
def test_a_missing_program_or_a_failed_download_is_explained_and_leaves_nothing(tfsh):
    assert "`node` is not installed" in tfsh("web", "build", "site")[1]
    program("node", "")
    assert "`npm` is not installed" in tfsh("web", "--port", "0", "--no-open")[1]
    program("npm", "echo half > node_modules; echo no route to the registry >&2; exit 1")
    status, shown = tfsh("web", "build", "site")
    assert status == 1 and "no route to the registry" in shown and "needs the internet" in shown
    assert not Path("site").exists() and not contents(toolbox.cache_folder())


@pytest.mark.parametrize("words", [("build", "site", "--course", "typo"), ("--course", "typo", "build", "site")])
def test_a_wrong_course_is_refused_before_any_download(tfsh, words):
    assert 'cannot read a course at "typo"' in tfsh("web", *words)[1]


def test_a_site_gets_the_students_copy_and_nothing_else(tfsh, workspace):
    tfsh("course", "new", "mine")
    Path("mine/marks.csv").write_text("secret")
    tfsh("course", "build", "mine", "handed")
    files = students_course(Path("mine"), workspace.commands)
    assert files == {f"course/{file.name}": file.read_bytes() for file in Path("handed").iterdir()}
    assert files.keys() == {"course/.tfsh-course.json", "course/01-first-steps.md", "course/rain.csv"}
    assert not re.search(rb"2540|millimetres = inches \* 25.4|### Solution", b"".join(files.values()))


def test_the_server_answers_this_machine_alone_from_its_folder(tmp_path):
    SiteFolder(tmp_path / "site").update(files := site())
    (tmp_path / "secret").write_text("secret")

    def get(path, host="localhost"):
        connection = http.client.HTTPConnection(*server.server_address)
        connection.request("GET", path, headers={"Host": f"{host}:{server.server_address[1]}"})
        with connection.getresponse() as response:
            return response.status, response.getheader("Content-Type"), response.read()

    with SiteServer(tmp_path / "site", 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            assert server.server_address[0] == "127.0.0.1"
            assert get("/") == (200, "text/html; charset=utf-8", files["index.html"])
            assert get("/sw.js") == (200, "text/javascript", b"s")
            assert get("/../secret")[0] == 404
            assert get("/", host="another.example")[0] == 403
            with pytest.raises(TfshError, match="cannot serve on port"):
                SiteServer(tmp_path, server.server_address[1])
        finally:
            server.shutdown()
