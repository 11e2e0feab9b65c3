"""A tool's answer, in one shape for every door."""

from dataclasses import dataclass, field


@dataclass
class Result:
    blocks: list
    data: dict | None = None
    is_error: bool = False
    meta: dict = field(default_factory=dict)

    @classmethod
    def from_wire(cls, result):
        return cls(
            result["content"], result.get("structuredContent"), result.get("isError", False), result.get("_meta", {})
        )

    @property
    def text(self):
        return "\n".join(block["text"] for block in self.blocks if block["type"] == "text")

    @property
    def sentence(self):
        return self.text.partition("\n")[0]

    def __getitem__(self, name):
        return self.data[name]


class Client:
    """`client.remember(key=..., value=...)` must succeed, and `client.fails("remember", ...)` must not."""

    def call(self, tool, /, **arguments):
        raise NotImplementedError

    def close(self):
        pass

    def fails(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert result.is_error, result.text
        return result.text

    def __getattr__(self, tool):
        if tool.startswith("_"):
            raise AttributeError(tool)

        def succeeds(**arguments):
            result = self.call(tool, **arguments)
            assert not result.is_error, result.text
            return result

        return succeeds
