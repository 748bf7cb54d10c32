"""The loop, the host scheduler, and the processes that run them."""
