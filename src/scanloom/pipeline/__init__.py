"""The run folder, the local runner, and the code that the steps share."""
