"""Tokens as other libraries mint and read them, the keys, and `pathcast token`."""

import json
import os
import pty
import re
import shlex
import stat
import subprocess
import time
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import jwt
import pytest
from calls import expect_error
from harness import PATIENCE_S, PROTOCOL, SECRET, SIZE, base64url, bearer, signed, token
from rooms import answer

LATER = int(time.time()) + 86400


def access(server, text):
    return server.get("/v1/access", bearer(text))


@pytest.fixture
def run(binary, tmp_path):
    def run_token(*arguments, status=0):
        command = [binary, "token", "--data", tmp_path, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout.strip()

    return run_token


def test_the_documented_back_end_mints_a_good_token(guarded, monkeypatch):
    monkeypatch.setenv("PATHCAST_SECRET", SECRET)
    names = {}
    exec(re.search(r"```python\n(.*?)```", (PROTOCOL / "tokens.md").read_text(), re.S)[1], names)
    granted = answer(access(guarded, names["token"]))
    assert (granted["role"], granted["scenes"], granted["rights"]) == (
        "shopper",
        ["sofa"],
        ["links"],
    )
    assert 890_000 < granted["expiresInMs"] <= 900_000


@pytest.mark.parametrize(
    ("claims", "header"),
    [
        ({}, {"kid": "tests"}),
        ({"rooms": []}, {}),
        ({}, {"typ": "application/JWT", "jku": "keys.json", "own": 1}),
        ({"aud": "pathcast", "iss": "shop", "iat": 0, "jti": "7", "sub": "é"}, {}),
        ({"aud": ["shop", "pathcast"], "nbf": time.time() + 30, "exp": LATER + 0.5}, {}),
        ({"scope": "x", "name": "Ada", "email": "", "sid": 1, "azp": "", "cart": {"a": []}}, {}),
    ],
)
def test_what_pyjwt_mints_is_taken(guarded, claims, header):
    text = jwt.encode({"exp": LATER, "scenes": ["sail"]} | claims, SECRET, "HS256", header)
    assert answer(access(guarded, text))["scenes"] == ["sail"]


GOOD = token(scenes=["sail"])
PAYLOAD = json.dumps({"exp": LATER})
HEAD, BODY, MAC = GOOD.split(".")
REFUSED = {
    "alg none": (jwt.encode({"exp": LATER}, None, "none"), "alg"),
    "alg none, signed": (signed(PAYLOAD, '{"alg": "none"}'), "alg"),
    "alg in lower case": (signed(PAYLOAD, '{"alg": "hs256"}'), "alg"),
    "RS256 with the secret": (signed(PAYLOAD, '{"alg": "RS256"}'), "alg"),
    "no alg": (signed(PAYLOAD, "{}"), "alg"),
    "two algs": (signed(PAYLOAD, '{"alg": "HS256", "alg": "none"}'), "repeated"),
    "crit": (signed(PAYLOAD, '{"alg": "HS256", "crit": ["b64"], "b64": true}'), "crit"),
    "another typ": (signed(PAYLOAD, '{"alg": "HS256", "typ": "secevent+jwt"}'), "typ"),
    "another kid": (signed(PAYLOAD, '{"alg": "HS256", "kid": "other"}'), "kid"),
    "a kid that is no string": (signed(PAYLOAD, '{"alg": "HS256", "kid": 1}'), "kid"),
    "an empty key": (signed(PAYLOAD, secret=""), "signature"),
    "no signature": (f"{HEAD}.{BODY}.", "signature"),
    "a short signature": (GOOD[:-3], "signature"),
    "stray bits": (GOOD[:-1] + chr(ord(GOOD[-1]) + 1), "signature"),
    "another payload": (f"{HEAD}.{base64url(PAYLOAD.encode())}.{MAC}", "signature"),
    "padding": (GOOD + "=", "three parts"),
    "two parts": (f"{HEAD}.{BODY}", "three parts"),
    "five parts": (GOOD + ".a.b", "three parts"),
    "too long": (token(filler="x" * 4500), "6000"),
    "a list": (signed("[]"), "payload"),
    "text after": (signed(PAYLOAD + "{}"), "payload"),
    "two exps": (signed(f'{{"exp": {LATER}, "exp": 1}}'), "repeated"),
    "no exp": (signed("{}"), "exp"),
    "exp as text": (token(exp=str(LATER)), "exp"),
    "exp in milliseconds": (token(exp=LATER * 1000), "seconds"),
    "not yet": (token(nbf=LATER), "nbf"),
    "nbf as text": (token(nbf="0"), "nbf"),
    "another audience": (token(aud=["shop"]), "aud"),
    "sub as a number": (token(sub=7), "sub"),
    "scenes as text": (token(scenes="sail"), "list of strings"),
    "an empty name": (token(scenes=[""]), "empty"),
    "too many scenes": (token(scenes=[f"scene{i}" for i in range(130)]), "1023 bytes"),
    "a misspelt limit": (token(orgins=[]), '"origins"'),
    "a limit in the singular": (token(scene="sail"), '"scenes"'),
    "a limit in another case": (token(max_size=64), '"maxSize"'),
    "an unknown role": (token(role="admin"), "role"),
    "an unknown right": (token(rights=["exprot"]), '"export"'),
    "a bad origin": (token(origins=["shop.example"]), "https://"),
    "a bad size": (token(maxSize=0), "maxSize"),
    "a bad room": (token(rooms={"x": "owner"}), "room"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_token_is_refused_with_its_cause(guarded, case):
    text, cause = REFUSED[case]
    expect_error(access(guarded, text), 401, cause)


def test_a_token_may_come_with_the_white_space_of_a_file_or_a_paste(guarded):
    assert answer(access(guarded, f" {GOOD} \t"))["proof"] == "token"
    assert answer(guarded.get(f"/v1/access?token={GOOD}%0D%0A"))["proof"] == "token"
    with guarded.connect() as client:
        opened = client.ask(type="open", token=GOOD + "\n", size=SIZE, stream={"paused": True})
        assert opened["type"] == "opened", opened
    expect_error(access(guarded, f"{GOOD} {GOOD}"), 401, "three parts")


def test_pyjwt_reads_what_the_command_mints(run, tmp_path):
    options = "--scene a --scene b* --role designer --right export --right -rooms --asset oak"
    options += " --editable camera --origin https://shop.example --max-size 64 --subject ada"
    text = run(*options.split(), "--room", "0" * 32 + "=editor", "--expires", "15m")
    claims = jwt.decode(text, run("--secret"), ["HS256"])
    assert claims.pop("exp") == pytest.approx(time.time() + 900, abs=30)
    assert claims == {
        "role": "designer",
        "sub": "ada",
        "scenes": ["a", "b*"],
        "assets": ["oak"],
        "rights": ["export", "-rooms"],
        "editable": ["camera"],
        "origins": ["https://shop.example"],
        "rooms": {"0" * 32: "editor"},
        "maxSize": 64,
    }
    assert jwt.get_unverified_header(text)["kid"] == run("--list")
    assert stat.S_IMODE((tmp_path / "keys").stat().st_mode) == 0o600
    assert os.listdir(tmp_path) == ["keys"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("", 2, "--scene"),
        ("sail", 2, "--scene"),
        ("--scene a --expires 15", 2, "15m"),
        ("--scene a --right exprot", 2, '"export"'),
        ("--scene a --rotate", 2, "not both"),
        ("--scene a --link shop.example", 2, "https://"),
        ("--scene a --editable camra", 1, '"camera"'),
        ("--retire nothing", 1, "no key"),
    ],
)
def test_the_command_explains_mistakes(run, arguments, status, cause):
    assert cause in run(*arguments.split(), status=status)


@pytest.mark.parametrize(
    ("text", "mode", "cause"),
    [
        (f"a {SECRET}", 0o644, "chmod 600"),
        (f"a {SECRET}", 0o660, "chmod 600"),
        ("# none", 0o600, "no key"),
        (f"{SECRET}\n", 0o600, "line 1"),
        (f"\na {SECRET[:31]}", 0o600, "line 2"),
        (f"a {SECRET} more", 0o600, "line 1"),
        (f"a {SECRET}\na {SECRET}", 0o600, "same id"),
        ("".join(f"k{i} {SECRET}\n" for i in range(17)), 0o600, "16 keys"),
    ],
)
def test_a_bad_file_of_keys_is_refused_and_not_quoted(run, tmp_path, text, mode, cause):
    (tmp_path / "keys").write_text(text)
    (tmp_path / "keys").chmod(mode)
    message = run("--secret", status=1)
    assert cause in message and SECRET[:31] not in message


def test_a_file_of_keys_may_come_from_any_editor(run, tmp_path):
    text = f"\ufeff# ours\r\n\r\n  a\t{SECRET} \r\nb {SECRET}#x # the shop's"
    (tmp_path / "keys").write_bytes(text.encode())
    (tmp_path / "keys").chmod(0o640)
    assert run("--secret") == SECRET
    assert run("--rotate", "--retire", "a", "--list").split()[1:] == ["b"]
    assert run("--retire", run("--list").split()[0], "--secret") == SECRET + "#x"
    assert stat.S_IMODE((tmp_path / "keys").stat().st_mode) == 0o640


def test_keys_rotate_under_an_open_session(guarded, run, tmp_path):
    keys = Path(guarded.keys.name)
    before = keys.read_text()
    try:
        with guarded.connect() as renewing, guarded.connect() as idle:
            for client in renewing, idle:
                client.ask(type="open", token=GOOD, size=SIZE, stream={"paused": True})
            old = run("--keys", keys, "--list")
            run("--keys", keys, "--rotate")
            new = run("--keys", keys, "--scene", "sail")
            assert [access(guarded, each).status for each in (GOOD, new)] == [200, 200]
            assert renewing.ask(type="token", token=new)["type"] == "renewed"
            run("--keys", keys, "--retire", old)
            assert [access(guarded, each).status for each in (GOOD, new)] == [401, 200]
            assert "removed" in idle.reply()["message"]
            assert renewing.patch({"background": "#000000"})["revision"] == 2
            assert "no key" in run(
                "--keys", keys, "--retire", run("--keys", keys, "--list"), status=1
            )
            secret = run("--keys", keys, "--secret")
            keys.write_text(f"half {secret[:20]}")
            assert access(guarded, new).status == 200
            assert "keys.unreadable" in guarded.log() and secret[:20] not in guarded.log()
    finally:
        keys.write_text(before)


def test_only_a_terminal_is_shown_a_token(binary, guarded, models, tmp_path):
    hint = re.search(r"run: pathcast (.*?)\"", guarded.log())[1]
    link = subprocess.check_output([binary, *shlex.split(hint)], text=True)
    assert answer(access(guarded, link.strip().split("/#token=")[1]))["scenes"] == ["*"]

    terminal, device = pty.openpty()
    command = [binary, "serve", models, "--listen", "0.0.0.0:0", "--data", tmp_path / "new"]
    with (
        open(terminal) as screen,
        subprocess.Popen(command, stdout=device, stderr=subprocess.PIPE, text=True) as server,
    ):
        try:
            os.close(device)
            port, text = re.fullmatch(
                r"Open http://[\d.]+:(\d+)/#token=(\S+)\n", screen.readline()
            ).groups()
            rows = []
            while (row := screen.readline()).startswith("\033"):
                rows.append(re.sub("\033.*?m", "", row.rstrip("\n")))
            request = Request(f"http://127.0.0.1:{port}/v1/access")
            with build_opener(ProxyHandler({})).open(request) as response:
                assert json.load(response)["proof"] == "none"
            request.add_header("Authorization", f"Bearer {text}")
            with build_opener(ProxyHandler({})).open(request) as response:
                assert json.load(response)["role"] == "designer"
        finally:
            server.terminate()
        log = server.communicate(timeout=PATIENCE_S)[1]
    assert server.returncode == 0
    # A quiet zone of four modules, and then the finder patterns of ISO/IEC 18004.
    assert not "".join(rows[:2]).strip() and len(rows) == (len(rows[0]) + 1) // 2
    assert re.fullmatch(" {4}█▀▀▀▀▀█ .* █▀▀▀▀▀█ {4}", rows[2])
    keys = tmp_path / "new/keys"
    assert stat.S_IMODE(keys.stat().st_mode) == 0o600
    assert keys.read_text().split()[1] not in log and text.split(".")[2] not in log
