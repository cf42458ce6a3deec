"""What can be done with a room beyond talking in it. Each feature is a function that takes a room."""
