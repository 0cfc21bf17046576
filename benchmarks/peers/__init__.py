"""Other implementations of Hearsay's models, to time it against and to check it with."""
