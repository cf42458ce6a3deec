"""The parts of practice that run with a room's rounds. Only a room that is practising imports them."""
