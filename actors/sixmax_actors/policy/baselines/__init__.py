"""The policies that others are measured against. A change to how one plays needs a new `VERSION`."""
