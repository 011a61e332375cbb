"""What is kept on disk, in the data folder.

The store is SQLite: `tables` defines it, `store` writes it and `store_reader` reads it. `backlog` holds what
waits for it, and `salvage` and `backup` keep it safe. `recorder` writes recordings; `recording` reads them.
"""
