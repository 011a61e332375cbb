"""The pool of equity workers, which does the heavy arithmetic of every bot."""
