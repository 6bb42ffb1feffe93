"""One module a pipeline step, and the local runner."""
