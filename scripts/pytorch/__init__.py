"""The parts of time_in_pytorch.py."""
