"""The steering benchmark: the control law in a closed loop, beside the law of release 0.1.0's sketch."""
