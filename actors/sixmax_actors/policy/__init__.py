"""Choice: the policies, and the driver that answers their requests."""
