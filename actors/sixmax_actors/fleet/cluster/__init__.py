"""Starting, joining and stopping Ray."""

from sixmax_actors.fleet.cluster.lifecycle import Cluster

__all__ = ["Cluster"]
