"""zadan: a group chat with AI characters who know each other, answer each other, remember and use tools."""

import lazy_loader

# The names are in __init__.pyi. A program pays at start-up only for those that it uses.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
