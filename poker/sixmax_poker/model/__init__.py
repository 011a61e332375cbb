"""The opponent model: what each opponent tends to do, and which hands that leaves them."""
