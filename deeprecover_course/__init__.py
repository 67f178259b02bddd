"""The deeprecover-nb course: a folder for each lesson, what they share, and the classroom tools.

All of it serves the lessons and may change with them. The library is `deeprecover_nb`.
"""

import pkgutil
import re

#: The package of each lesson, by its number.
LESSONS = {
    int(found[1]): f"{__name__}.{module.name}"
    for module in pkgutil.iter_modules(__path__)
    if (found := re.match(r"l(\d\d)_", module.name))
}
