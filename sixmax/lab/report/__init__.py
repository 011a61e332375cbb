"""The results of a data folder as one HTML page that opens offline."""
