import pytest

from siteproof.core.lists import read_list
from siteproof.schemas.errors import InputError


def test_a_column_of_small_numbers_is_refused_under_its_own_header(tmp_path):
    (path := tmp_path / "list.csv").write_text("prix\n1\n25\n")
    with pytest.raises(InputError, match="Columns read: 'prix'"):
        read_list(path)
