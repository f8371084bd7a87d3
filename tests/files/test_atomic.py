import os

import pytest

import rtree as rt
from rtree.files.atomic import atomic_write


def write(path, content, then=None):
    with atomic_write(path) as file:
        file.write(content)
        if then is not None:
            raise then


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(28, "No space left"), rt.FileError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path, failure, raised):
    path = tmp_path / "out"
    write(path, b"earlier")
    with pytest.raises(raised):
        write(path, b"half", then=failure)
    assert path.read_bytes() == b"earlier"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")
def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    write(target, b"earlier")
    target.chmod(0o600)
    link.symlink_to(target)
    write(link, b"later")
    assert link.is_symlink()
    assert target.read_bytes() == b"later"
    assert target.stat().st_mode & 0o777 == 0o600


def test_paths_that_cannot_be_written_are_named(tmp_path):
    with pytest.raises(rt.FileError, match="there is no folder"):
        write(tmp_path / "absent" / "out", b"")
    with pytest.raises(rt.FileError, match="it is a folder"):
        write(tmp_path, b"")
    with pytest.raises(rt.UnknownArgumentError, match="not a NoneType"):
        write(None, b"")
