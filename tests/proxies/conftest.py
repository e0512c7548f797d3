"""The fixture that this folder's tests share."""

import pytest
from hosting import Site


@pytest.fixture
def site(processes, tmp_path):
    site = Site(processes, tmp_path)
    yield site
    site.stop_proxy()
