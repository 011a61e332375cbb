"""Two policies on the same deals, and the verdict."""
