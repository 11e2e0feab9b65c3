import pytest

from tests.support.reading import Read, write


@pytest.fixture
def read(tmp_path):
    return lambda name, content: Read(write(tmp_path / "work" / name, content))


@pytest.fixture
def read_folder(tmp_path):
    def read_folder(files):
        for name, content in files.items():
            write(tmp_path / "work" / name, content)
        return Read(tmp_path / "work")

    return read_folder
