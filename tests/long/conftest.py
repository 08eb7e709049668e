from tests.cli.conftest import cpdp
from tests.harness.conftest import empty_folder, start

__all__ = ["cpdp", "empty_folder", "start"]
