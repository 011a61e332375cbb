"""Makes the default policy's tuned numbers, and checks its model against real hands."""
