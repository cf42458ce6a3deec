"""Frozen values and the protocols between layers. Nothing here touches the outside world."""
