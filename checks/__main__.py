import sys
from pathlib import Path

from checks.layout import faults, import_cycle

sys.exit("\n".join([*faults(Path()), *import_cycle("airvane")]) or None)
