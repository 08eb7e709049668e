"""The travelling salesman with time windows."""
