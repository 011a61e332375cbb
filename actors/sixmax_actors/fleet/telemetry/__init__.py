"""What a fleet tells its owner: the metrics, the log, each bot's status and the heartbeat."""
