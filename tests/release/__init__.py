"""What the releases left in users' hands. The files beside this one are never edited.

Each `COMMIT.zip` holds that release's notebooks, with no output but the exercises', its notation
page, and the solutions that it printed. `networks/` holds files that 22e57fe saved, and
`signatures.json` the API reference of 85c4d54.
"""

import json
import zipfile
from pathlib import Path

HERE = Path(__file__).parent
RELEASES = ("22e57fe", "85c4d54")


def unpack(release, folder):
    """Make a student's copy of a release. Returns its solutions, by notebook and by exercise."""
    with zipfile.ZipFile(HERE / f"{release}.zip") as archive:
        archive.extractall(folder, [name for name in archive.namelist() if "solutions" not in name])
        return json.loads(archive.read("solutions.json"))
