"""What a fleet tells its owner: the log, the metrics and the heartbeat."""
