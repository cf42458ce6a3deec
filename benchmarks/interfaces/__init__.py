"""Each feature through each interface, on small inputs and on large ones.

    python -m benchmarks.interfaces [INTERFACE ...]

The model is a mock on loopback that answers at once. A figure is the wall time from asking until the result
is there and checked: the median of 5 runs after one to warm up, or of fewer once they have taken a second.
A command starts a new process each time. In the page, a time includes driving Chromium.

Where a row's input grows and its output does not, the ratio should be near 1. An export or a long reply
should grow no faster than its input.
"""
