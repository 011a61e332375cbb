"""The actors, each a plain core under a thin Ray shell, and the fleet that runs them."""

import os

# Ray reads these when it is imported, which any actor's module may do first. See fleet/cluster/.
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
