"""The data that the integer core and its float twin share: tuning constants, and the network's shape and weights."""
