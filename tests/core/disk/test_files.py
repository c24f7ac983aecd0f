import os

import pytest

from siteproof.core.disk.files import check_writable, replacing


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(OSError, match="full"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError("full")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_the_draft_of_a_killed_run_is_removed_and_a_live_one_is_not(tmp_path):
    with replacing(tmp_path / "other.csv") as live:
        (abandoned := live.with_name(".siteproof-0.draft")).write_text("half")
        for draft in (live, abandoned):
            os.utime(draft, (0, 0))
        check_writable(tmp_path / "out.csv")
        assert list(tmp_path.iterdir()) == [live]


def test_a_replaced_file_keeps_its_permissions_and_the_links_to_it(tmp_path):
    (private := tmp_path / "out.csv").touch(0o600)
    (link := tmp_path / "latest.csv").symlink_to(private)
    with replacing(link) as draft:
        draft.write_text("new")
    assert (link.is_symlink(), private.read_text(), private.stat().st_mode & 0o777) == (True, "new", 0o600)
