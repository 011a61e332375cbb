"""No-limit hold'em and its mathematics. It knows nothing of sockets, Ray or stored play."""
