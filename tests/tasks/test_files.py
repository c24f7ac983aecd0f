import os

import pytest

from siteproof.tasks.files import check_writable, replacing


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
