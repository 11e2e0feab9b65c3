import json
import stat
import sys
from pathlib import Path

import pytest

from alveary.clients import launcher
from alveary.clients.entries import Launch
from alveary.clients.jsonc import Jsonc
from alveary.clients.table import CLIENTS
from alveary.clients.wiring import Wiring
from alveary.errors import AlvearyError
from alveary.settings import Settings
from tests.support.clients import furnish, snapshot, user_home  # noqa: F401

pytestmark = pytest.mark.usefixtures("user_home")
every_client = pytest.mark.parametrize("client", CLIENTS.values(), ids=CLIENTS)

LAUNCH = Launch(["/opt/my tools/alveary"], {"ALVEARY_HOME": "/data/it's mine"})
CURSOR, CLAUDE = CLIENTS["cursor"], CLIENTS["claude-code"]


@pytest.fixture
def install(home):
    def install(client, launch=LAUNCH, **options):
        wiring = Wiring(client, home)
        wiring.add(launch, **{"core": False, "with_hooks": True} | options)
        wiring.save()
        return wiring

    return install


@pytest.fixture
def uninstall(home):
    def uninstall(client):
        wiring = Wiring(client, home)
        wiring.remove()
        wiring.save_removal()

    return uninstall


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@every_client
@pytest.mark.parametrize("furnished", [True, False])
def test_install_is_idempotent_and_uninstall_leaves_every_byte_as_it_was(client, furnished, install, uninstall):
    if furnished:
        furnish(client)
    before = snapshot(Path.home())
    assert install(client).changed
    installed = snapshot(Path.home())
    assert not install(client).changed
    assert snapshot(Path.home()) == installed
    moved = install(client, Launch(["/new/alveary"], {"ALVEARY_HOME": "/new", "ALVEARY_ACCOUNT": "team"}), core=True)
    assert [launch.command[0] for launch in moved.servers().values()] == ["/new/alveary"]
    assert len(moved.hook_commands()) == len(client.hooks.events if client.hooks else ())
    assert not any(b"/opt/my" in content for content in snapshot(Path.home()).values() if content)
    assert [launch.env for launch in install(client).servers().values()] == [LAUNCH.env]
    uninstall(client)
    assert snapshot(Path.home()) == before


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{}",
        "\n// nothing yet",
        "{ /* none */ }\n",
        '{"mcpServers":{}}',
        '{\n  "mcpServers": {\n  }\n}\n',
        '{"mcpServers": { // none\n}}',
        '\ufeff{\r\n\t"é": 1\r\n}\r\n',
        '{\r\n"a": 1,\n"b": 2\r\n}',
    ],
)
def test_sparse_and_resaved_files_come_back_exactly(text, install, uninstall):
    path = put(CURSOR.candidates()[0], text)
    assert install(CURSOR).servers()
    if text.startswith("\ufeff"):
        assert path.read_bytes().count(b"\n") == path.read_bytes().count(b"\r\n")
    uninstall(CURSOR)
    assert path.read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"hooks": {\n"a" 1}}', "line 2"),
        ("[]", "other than an object at its top"),
        ('{"hooks": []}', "other than an object at 'hooks'"),
        ('{"hooks": {"SessionStart": {}}}', "other than a list at 'hooks.SessionStart'"),
        ("{}".encode("utf-16"), "utf-8"),
    ],
)
def test_one_file_that_cannot_be_parsed_leaves_all_of_the_client_alone(content, cause, install):
    furnish(CLAUDE)
    put(CLAUDE.hooks.file(), content)
    before = snapshot(Path.home())
    with pytest.raises(AlvearyError, match=cause):
        install(CLAUDE)
    assert snapshot(Path.home()) == before


def test_what_the_user_added_meanwhile_survives_an_update_and_the_uninstall(install, uninstall):
    install(CLAUDE)
    config, settings = CLAUDE.candidates()[0], CLAUDE.hooks.file()
    servers, hooks = json.loads(config.read_text()), json.loads(settings.read_text())
    servers["mcpServers"]["alveary"] |= {"timeout": 5}
    servers["mcpServers"]["later"] = {"command": "later"}
    hooks["hooks"]["SessionStart"][0]["hooks"].append({"type": "command", "command": "mine"})
    put(config, json.dumps(servers))
    put(settings, json.dumps(hooks))
    install(CLAUDE, LAUNCH._replace(command=["/new/alveary"]))
    assert json.loads(config.read_text())["mcpServers"]["alveary"]["timeout"] == 5
    uninstall(CLAUDE)
    assert json.loads(config.read_text()) == {"mcpServers": {"later": {"command": "later"}}}
    assert json.loads(settings.read_text()) == {
        "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "mine"}]}]}
    }


def test_a_server_of_our_name_that_the_user_wrote_is_neither_replaced_nor_removed(install, uninstall):
    text = '{"mcpServers": {"alveary": {"url": "https://example.com/mcp"}}}'
    path = put(CURSOR.candidates()[0], text)
    with pytest.raises(AlvearyError, match="did not write"):
        install(CURSOR)
    uninstall(CURSOR)
    assert path.read_text() == text


def test_a_link_stays_a_link_and_permissions_stay(install, tmp_path):
    real = put(tmp_path / "dotfiles" / "claude.json", "{}")
    real.chmod(0o640)
    (link := CLAUDE.candidates()[0]).symlink_to(real)
    install(CLAUDE)
    assert link.is_symlink()
    assert "alveary" in real.read_text()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert stat.S_IMODE(CLAUDE.hooks.file().stat().st_mode) == 0o600
    assert list(real.parent.iterdir()) == [real]


def test_a_read_only_file_is_not_replaced(install):
    furnish(CLAUDE)
    CLAUDE.hooks.file().chmod(0o444)
    before = snapshot(Path.home())
    with pytest.raises(AlvearyError, match="read-only"):
        install(CLAUDE)
    assert snapshot(Path.home()) == before


def test_a_file_that_its_client_rewrote_meanwhile_is_not_overwritten(home):
    path = furnish(CLAUDE)
    wiring = Wiring(CLAUDE, home)
    wiring.add(LAUNCH, core=False, with_hooks=True)
    put(path, '{"newer": true}')
    with pytest.raises(AlvearyError, match="changed while"):
        wiring.save()
    assert path.read_text() == '{"newer": true}'


def test_no_hooks_takes_ours_out_and_keeps_the_server(install):
    install(CURSOR)
    assert install(CURSOR, with_hooks=False).servers()
    assert not CURSOR.hooks.file().exists()


def test_installing_again_keeps_the_earlier_choice_of_hooks_and_tools(install):
    install(CURSOR, core=False, with_hooks=False)
    assert not install(CURSOR, core=None, with_hooks=None).changed
    assert install(CURSOR, core=None, with_hooks=True).hook_commands()


@pytest.mark.parametrize(
    ("name", "variable", "files"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", {".claude.json", "settings.json"}),
        ("codex", "CODEX_HOME", {"config.toml", "hooks.json"}),
        ("gemini", "GEMINI_CLI_HOME", {".gemini/settings.json"}),
        ("zed", "XDG_CONFIG_HOME", {"zed/settings.json"}),
    ],
)
def test_a_moved_folder_is_followed(name, variable, files, install, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    assert {file.path for file in install(CLIENTS[name]).changed} == {tmp_path / "moved" / file for file in files}


@pytest.mark.parametrize(
    ("platform", "name", "existing"),
    [
        ("linux", "opencode", ".config/opencode/opencode.jsonc"),
        ("linux", "windsurf", ".codeium/windsurf/mcp_config.json"),
        ("darwin", "vscode", "Library/Application Support/Code/User/mcp.json"),
        ("darwin", "zed", ".config/zed/settings.json"),
        (
            "win32",
            "claude-desktop",
            "AppData/Local/Packages/Claude_x/LocalCache/Roaming/Claude/claude_desktop_config.json",
        ),
    ],
)
def test_the_file_in_use_is_found(platform, name, existing, monkeypatch):
    client = CLIENTS[name]
    assert not client.is_present()
    path = put(Path.home() / existing, "{}")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        assert client.is_present()
        assert client.config_files() == [path]


def test_a_second_file_that_appears_later_does_not_hide_our_entry(install, uninstall):
    plain, commented = CLIENTS["opencode"].candidates()
    put(commented, "// mine\n{}")
    install(CLIENTS["opencode"])
    put(plain, "{}")
    uninstall(CLIENTS["opencode"])
    assert commented.read_text() == "// mine\n{}"


def test_gemini_compaction_hook_skips_the_event_that_fires_at_every_turn(install):
    install(gemini := CLIENTS["gemini"])
    assert Jsonc(gemini.hooks.file().read_text()).data["hooks"]["PreCompress"][0]["matcher"] == "manual"


def test_a_database_password_goes_into_a_private_file_and_not_into_the_entry(home):
    from sqlalchemy import make_url

    settings = Settings(home, "postgresql://ada:se%3Acret@db.example.com/memory?sslmode=require")
    url = make_url(launcher.store_environment(settings, None, dry_run=False)["ALVEARY_DATABASE_URL"])
    assert (url.username, url.password, url.query["sslmode"]) == ("ada", None, "require")
    passfile = Path(url.query["passfile"])
    assert passfile.read_text() == "*:*:*:*:se\\:cret\n"
    assert stat.S_IMODE(passfile.stat().st_mode) == 0o600


def test_an_environment_in_a_cache_is_recognised_and_refused_without_uv(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "cache" / "archive" / "env"))
    put(Path(sys.prefix) / "CACHEDIR.TAG", "uv tags every environment, lasting or not")
    assert not launcher.runs_from_cache()
    put(tmp_path / "cache" / "CACHEDIR.TAG", "")
    assert launcher.runs_from_cache()
    monkeypatch.delenv("UV", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(AlvearyError, match="pipx install"):
        launcher.lasting_command(dry_run=False)
