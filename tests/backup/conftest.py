import json
import os
import subprocess
import sys

import pytest

from tests.support.processes import share_cache


@pytest.fixture
def elsewhere(tmp_path, pytestconfig):
    """Runs a module on another site: one in an empty data folder, or in the database that a URL names."""

    class Site:
        home = tmp_path / "elsewhere"
        database_url = ""

        def run(self, *arguments, module="labelwright"):
            share_cache(self.home)
            return subprocess.run(
                [sys.executable, "-m", module, *map(str, arguments)],
                env=os.environ | {"LABELWRIGHT_HOME": str(self.home), "DATABASE_URL": self.database_url},
                cwd=pytestconfig.rootpath,
                capture_output=True,
                encoding="utf-8",
            )

        def succeed(self, *arguments, **more):
            result = self.run(*arguments, **more)
            assert result.returncode == 0, result.stderr
            return result

        def shown(self):
            return json.loads(self.succeed(module="tests.backup.whole_site").stdout)

    return Site()
