from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data, which lies beside the checkout or not at all."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "sop").is_dir():
        pytest.skip("the public data sets are not in ../shared")
    return folder
