"""Adding Alveary to a client's files, and taking back exactly that."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from alveary.clients import entries
from alveary.clients.config_file import ConfigFile, Vacancies
from alveary.clients.entries import OUR_VARIABLES, SERVER_NAME, Launch
from alveary.clients.files import replace_file
from alveary.clients.jsonc import Address
from alveary.clients.table import Client, Hooks
from alveary.errors import Conflict

_FORMAT: Address = ("version",)


@dataclass
class Receipt:
    """What `install` made beside its entries, which `uninstall` could not tell from the user's own."""

    vacancies: dict[str, Vacancies] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    added_format: bool = False
    with_hooks: bool = True
    core: bool | None = None
    """The user's own choice of tools, if they made one."""
    fleet_id: str | None = None


class Wiring:
    """One client's files. `add` and `remove` change them in memory, so a file that cannot be parsed stops them all."""

    def __init__(self, client: Client, home: Path) -> None:
        self.client = client
        self._receipt_path = home / "clients" / f"{client.name}.json"
        self.receipt = _read_receipt(self._receipt_path)
        self._files = {path: ConfigFile(path) for path in client.config_files()}
        self._configs = list(self._files.values())
        self._address = (client.key, SERVER_NAME)
        if client.hooks and client.hooks.file() not in self._files:
            self._files[client.hooks.file()] = ConfigFile(client.hooks.file())

    @property
    def changed(self) -> list[ConfigFile]:
        return [file for file in self._files.values() if file.edits]

    def servers(self) -> dict[Path, Launch]:
        found = {file.path: entries.read_server_entry(self.client, self._entry(file)) for file in self._configs}
        return {path: launch for path, launch in found.items() if launch}

    def hook_commands(self) -> list[str]:
        if not (hooks := self.client.hooks):
            return []
        file = self._files[hooks.file()]
        return [
            command for event in hooks.events.values() for _, command in entries.our_hooks(self.client, file, event)
        ]

    def add(self, alveary: Launch, *, core: bool | None, with_hooks: bool | None) -> None:
        """None keeps the earlier choice, so that mending a path does not undo it."""
        if core is not None:
            self.receipt.core = core
        if with_hooks is not None:
            self.receipt.with_hooks = with_hooks
        core = self.client.few_tools if self.receipt.core is None else self.receipt.core
        for file in self._configs:
            self._add_server(file, entries.server_entry(self.client, alveary, core=core))
        if self.client.hooks and self.receipt.with_hooks:
            self._add_hooks(self.client.hooks, alveary)
        elif self.client.hooks:
            self._remove_hooks(self.client.hooks)
            self._vacate()

    def remove(self) -> None:
        for path in self.servers():
            self._files[path].remove(self._address)
        if self.client.hooks:
            self._remove_hooks(self.client.hooks)
        self._vacate()

    def save(self) -> None:
        for file in self.changed:
            file.check_writable()
        for file in self.changed:
            self.receipt.folders += [str(folder) for folder in file.path.parents if not folder.exists()]
            earlier = self.receipt.vacancies.get(str(file.path), {})
            self.receipt.vacancies[str(file.path)] = earlier | file.vacancies
            file.save()
        self.save_receipt()

    def save_receipt(self) -> None:
        replace_file(self._receipt_path, json.dumps(asdict(self.receipt)).encode())

    def save_removal(self) -> None:
        for file in self.changed:
            file.check_writable()
        for file in self.changed:
            file.save()
        for folder in sorted(self.receipt.folders, reverse=True):
            with suppress(OSError):
                Path(folder).rmdir()
        self._receipt_path.unlink(missing_ok=True)

    def _entry(self, file: ConfigFile) -> Any:
        return file.get(self._address, object)

    def _add_server(self, file: ConfigFile, wanted: dict[str, Any]) -> None:
        old = self._entry(file)
        if old is None:
            file.set(self._address, wanted)
            return
        if not entries.read_server_entry(self.client, old):
            raise Conflict(
                f"{file.path} has a server named '{SERVER_NAME}' that this command did not write, "
                "so it was left as it is. Rename or remove that entry and try again."
            )
        # Field by field, so that what the user added to the entry stays.
        env_key = self.client.env_key
        for name in wanted.keys() - {env_key}:
            file.set((*self._address, name), wanted[name])
        for name in OUR_VARIABLES:
            if name in wanted[env_key]:
                file.set((*self._address, env_key, name), wanted[env_key][name])
            elif name in old[env_key]:
                file.remove((*self._address, env_key, name))

    def _add_hooks(self, hooks: Hooks, alveary: Launch) -> None:
        file = self._files[hooks.file()]
        if hooks.flat and file.get(_FORMAT, object) is None:
            file.set(_FORMAT, 1)
            self.receipt.added_format = True
        for moment, event in hooks.events.items():
            command = entries.hook_command(self.client, moment, alveary)
            if old := next(entries.our_hooks(self.client, file, event), None):
                file.set((*old[0], "command"), command)
            else:
                end = len(file.get(("hooks", event), list) or [])
                file.set(("hooks", event, end), entries.hook_entry(hooks, moment, command))

    def _remove_hooks(self, hooks: Hooks) -> None:
        file = self._files[hooks.file()]
        for event in hooks.events.values():
            while found := next(entries.our_hooks(self.client, file, event), None):
                address = found[0]
                alone = len(file.get(("hooks", event), list)[address[2]].get("hooks", ())) <= 1
                file.remove(address[:3] if alone else address)
        others = any((file.get(("hooks",), dict) or {}).values())
        if self.receipt.added_format and not others and file.get(_FORMAT, object) is not None:
            file.remove(_FORMAT)

    def _vacate(self) -> None:
        for file in self.changed:
            file.vacate(self.receipt.vacancies.get(str(file.path), {}))


def _read_receipt(path: Path) -> Receipt:
    """Without one, an empty list or file may stay behind, and nothing worse."""
    try:
        return Receipt(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return Receipt()
